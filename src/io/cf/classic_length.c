/* The header's grammar is in the netCDF User Guide, under "File Format Specifications". */
#include "io/cf/classic_length.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

/* Sizes are doubles, which no header can make overflow. */
typedef struct {
  FILE *file;
  int count_bytes, offset_bytes;
  double length; /* of the file [bytes] */
  bool has_ended;
} header;

static double take(header *in, int bytes) {
  double number = 0;
  for (int i = 0; i < bytes && !in->has_ended; i++) {
    const int byte = fgetc(in->file);
    in->has_ended = byte == EOF;
    number = 256 * number + byte;
  }
  return in->has_ended ? 0 : number;
}

/* Of things that take a byte or more in the header. */
static int64_t take_count(header *in) {
  const double count = take(in, in->count_bytes);
  in->has_ended |= count > in->length;
  return in->has_ended ? 0 : (int64_t)count;
}

static int64_t take_list(header *in) {
  take(in, 4); /* its tag */
  return take_count(in);
}

/* Returns the bytes of one value. */
static int take_type(header *in) {
  static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
  const double type = take(in, 4);
  return type < ICE_COUNT(sizes) ? sizes[(int)type] : 0;
}

static double padded(double bytes) { return 4 * ceil(bytes / 4); }

static void skip_array(header *in, int bytes_each) {
  const double bytes = padded((double)(take_count(in) * bytes_each));
  in->has_ended |= fseeko(in->file, (off_t)bytes, SEEK_CUR) != 0;
}

static void skip_attributes(header *in) {
  for (int64_t left = take_list(in); left > 0; left--) {
    skip_array(in, 1);
    skip_array(in, take_type(in));
  }
}

/* The dimension of the records has a length of 0. */
static double find_end(header *in, double n_records, const double *dimensions, int64_t count) {
  double end = 0, end_of_record = 0, record_bytes = 0, lone_bytes = 0;
  for (int64_t left = take_list(in); left > 0; left--) {
    skip_array(in, 1);
    double bytes = 1;
    bool has_records = false;
    for (int64_t rank = take_count(in); rank > 0; rank--) {
      const int64_t id = take_count(in);
      if (id < count && dimensions[id] > 0)
        bytes *= dimensions[id];
      else
        has_records = true;
    }
    skip_attributes(in);
    bytes *= take_type(in);
    take(in, in->count_bytes); /* its size, which is capped */
    const double begin = take(in, in->offset_bytes);
    if (has_records) {
      end_of_record = fmax(end_of_record, begin + bytes);
      lone_bytes = record_bytes == 0 ? bytes : 0; /* a variable alone in its record is not padded */
      record_bytes += padded(bytes);
    } else {
      end = fmax(end, begin + bytes);
    }
  }
  if (n_records == 0) return end;
  return fmax(end, end_of_record + (n_records - 1) * (lone_bytes > 0 ? lone_bytes : record_bytes));
}

bool ice_classic_is_cut_short(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
  if (!file) return true;
  header in = {.file = file, .length = (double)status.st_size};
  take(&in, 3); /* "CDF" */
  const double version = take(&in, 1);
  in.count_bytes = version == 5 ? 8 : 4;
  in.offset_bytes = version == 1 ? 4 : 8;
  const double n_records = take(&in, in.count_bytes);
  const int64_t count = take_list(&in);
  double *dimensions = ice_alloc(count, sizeof *dimensions);
  for (int64_t i = 0; i < count; i++) {
    skip_array(&in, 1);
    dimensions[i] = take(&in, in.count_bytes);
  }
  skip_attributes(&in);
  const double end = find_end(&in, n_records, dimensions, count);
  free(dimensions);
  fclose(file);
  return in.has_ended || in.length < end;
}
