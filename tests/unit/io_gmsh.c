#include "io_support.h"

/* Two triangles. The tags have gaps and are out of order, and node 5 is in no triangle. */
static const char ROWS[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                           "$Comments\n$Nodes is only a word here\n$EndComments\n"
                           "$PhysicalNames\n1\n1 3 \"south\"\n$EndPhysicalNames\n"
                           "$Nodes\n5\n40 0 1 0\n10 0 0 0\n5 9 9 0\n20 2 0 0\n30 2 1 0\n$EndNodes\n"
                           "$Elements\n3\n1 1 2 3 1 10 20\n2 2 0 10 20 30\n3 2 0 10 30 40\n"
                           "$EndElements";

typedef struct {
  char bytes[1024];
  size_t size;
  bool is_binary;
} sample;

static void put(sample *s, const void *bytes, size_t size) {
  memcpy(s->bytes + s->size, bytes, size);
  s->size += size;
}

static void put_text(sample *s, const char *text) { put(s, text, strlen(text)); }

/* Each number of `text` has a letter in `types`: i for an int, s for a size, and d for a double. */
static void put_numbers(sample *s, const char *types, const char *text) {
  if (!s->is_binary) {
    put_text(s, text);
    put_text(s, "\n");
    return;
  }
  for (char *end = NULL; *types; types++, text = end) {
    const double value = strtod(text, &end);
    if (*types == 'i') put(s, &(int32_t){(int32_t)value}, 4);
    if (*types == 's') put(s, &(int64_t){(int64_t)value}, 8);
    if (*types == 'd') put(s, &value, 8);
  }
}

enum { AS_ROWS, AS_TEXT_BLOCKS, AS_BINARY_BLOCKS, FORMATS };

/* That mesh in each format. */
static sample make_sample(int format) {
  sample s = {.is_binary = format == AS_BINARY_BLOCKS};
  if (format == AS_ROWS) {
    put_text(&s, ROWS);
    return s;
  }
  put_text(&s, s.is_binary ? "$MeshFormat\n4.1 1 8\n" : "$MeshFormat\n4.1 0 8\n");
  if (s.is_binary) put_numbers(&s, "i", "1");
  put_text(&s,
           "\n$EndMeshFormat\n$PhysicalNames\n1\n1 3 \"south\"\n$EndPhysicalNames\n$Entities\n");
  put_numbers(&s, "ssss", "0 1 0 0");
  put_numbers(&s, "iddddddsis", "7 0 0 0 2 0 0 1 3 0");
  put_text(&s, "\n$EndEntities\n$Nodes\n");
  put_numbers(&s, "ssssiiis", "1 5 5 40 2 1 0 5");
  put_numbers(&s, "sssss", "40 10 5 20 30");
  put_numbers(&s, "ddddddddddddddd", "0 1 0 0 0 0 9 9 0 2 0 0 2 1 0");
  put_text(&s, "\n$EndNodes\n$Elements\n");
  put_numbers(&s, "ssssiiissss", "2 3 1 3 1 7 1 1 1 10 20");
  put_numbers(&s, "iiisssssssss", "2 1 2 2 2 10 20 30 3 10 30 40");
  put_text(&s, "\n$EndElements");
  return s;
}

TEST(orders_nodes_by_tag_and_drops_the_unused) {
  for (int format = 0; format < FORMATS; format++) {
    const sample s = make_sample(format);
    write_bytes("a.msh", s.bytes, s.size);
    ice_mesh mesh = read_mesh("a.msh", 1);
    const double x[] = {0, 2, 2, 0}, y[] = {0, 0, 1, 1};
    const ice_global triangles[] = {0, 1, 2, 0, 2, 3}, south[] = {0, 1};
    assert_true(mesh.nodes.total == 4 && mesh.faces.total == 2 && mesh.n_boundaries == 1);
    assert_memory_equal(mesh.x, x, sizeof x);
    assert_memory_equal(mesh.y, y, sizeof y);
    assert_memory_equal(mesh.triangles, triangles, sizeof triangles);
    assert_memory_equal(ice_mesh_boundary(&mesh, "south")->edges, south, sizeof south);
    ice_mesh_free(&mesh);
  }
}

TEST(refuses_a_file_cut_anywhere) {
  for (int format = 0; format < FORMATS; format++) {
    const sample s = make_sample(format);
    for (size_t size = 0; size < s.size; size++) {
      write_bytes("a.msh", s.bytes, size);
      assert_refused("a.msh", "a.msh");
    }
  }
}

/* In a binary file this makes counts of up to 2^64, for which any allocation would end the test. */
TEST(a_changed_byte_gives_a_refusal_or_a_mesh_in_range) {
  for (int format = 0; format < FORMATS; format++)
    for (size_t at = 0; at < make_sample(format).size; at++)
      for (const char *byte = "\x7f\xff"
                              "9 ";
           *byte; byte++) {
        sample s = make_sample(format);
        s.bytes[at] = *byte;
        write_bytes("a.msh", s.bytes, s.size);
        ice_mesh mesh;
        ice_error err = {0};
        if (ice_mesh_read(&ice_comm_alone, "a.msh", ICE_ANY_BASIS, &mesh, &err))
          assert_int_equal(err.status, ICE_BAD_INPUT);
        for (ice_global i = 0; i < 3 * mesh.faces.total; i++)
          assert_in_range(mesh.triangles[i / 3][i % 3], 0, mesh.nodes.total - 1);
        ice_mesh_free(&mesh);
      }
}

TEST(names_the_line_and_the_cause) {
  static const char *const faults[][3] = {
      {"$Nodes\n5", "$Nodes\n4000000000000", "a.msh:12: $Nodes claims 4,000,000,000,000 entries"},
      {"$Nodes\n5", "$Nodes\n4", "a.msh:17: $Nodes has '30' in place of its end"},
      {"$Nodes\n5", "$Nodes\n6", "a.msh:18: $Nodes has '$EndNodes' in place of a count or a tag"},
      {"20 2 0 0", "20 2,5 0 0", "a.msh:16: $Nodes has '2,5' in place of a number"},
      {"5 9 9 0", "20 9 9 0", "two nodes have the tag 20"},
      {"10 30 40", "10 30 41", "a.msh:23: an element has the node 41"},
      {"\"south\"", "south", "a.msh:9: a name is expected"}};
  for (int i = 0; i < ICE_COUNT(faults); i++) {
    const char *at = strstr(ROWS, faults[i][0]);
    char *text = ice_text_format("%.*s%s%s", (int)(at - ROWS), ROWS, faults[i][1],
                                 at + strlen(faults[i][0]));
    write_bytes("a.msh", text, strlen(text));
    assert_refused("a.msh", faults[i][2]);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_SCRATCH(orders_nodes_by_tag_and_drops_the_unused),
                                     IN_SCRATCH(refuses_a_file_cut_anywhere),
                                     IN_SCRATCH(a_changed_byte_gives_a_refusal_or_a_mesh_in_range),
                                     IN_SCRATCH(names_the_line_and_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
