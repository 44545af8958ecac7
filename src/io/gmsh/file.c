#include "io/gmsh/file.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"
#include "io/gmsh/cursor.h"

enum { LINE = 1, TRIANGLE = 2, QUADRANGLE = 3, POINT = 15 }; /* Gmsh's types of element */
enum { MOST_GROUPS_OF_CURVE = 64 };                          /* bounds the copies of a line */

typedef struct {
  ice_gmsh_cursor in;
  ice_gmsh_file *file;
  bool has_blocks;      /* format 4.1 */
  int64_t *memberships; /* of curves in physical groups; they ascend */
  int64_t n_memberships;
} parser;

static bool goes_on(const parser *p) { return !p->in.err->status; }

/* Makes space for one more item, in an array whose capacity doubles. */
static void *grown(void *items, int64_t count, size_t size) {
  return count & (count - 1) ? items : ice_resize(items, ice_max(2 * count, 1), size);
}

static int64_t membership(int32_t curve, int64_t group) {
  return curve * (INT64_C(1) << 32) + group;
}

/* A negative tag only reverses a curve's direction. */
static int64_t read_group(parser *p) { return llabs(ice_gmsh_int(&p->in)); }

static void read_format(parser *p) {
  ice_gmsh_cursor *in = &p->in;
  in->reads_text = true;
  const double version = ice_gmsh_real(in);
  const bool is_binary = ice_gmsh_int(in) != 0;
  const int32_t size_of_size = ice_gmsh_int(in);
  p->has_blocks = version == 4.1;
  bool is_known = p->has_blocks || (version >= 2 && version <= 2.2 && !is_binary);
  if (is_known && is_binary) {
    ice_gmsh_skip_line(in);
    in->is_binary = true;
    in->reads_text = false;
    is_known = size_of_size == 8 && ice_gmsh_int(in) == 1; /* which tells the order of the bytes */
  }
  if (!is_known)
    ice_gmsh_refuse(in,
                    "this is Gmsh's %s format %g%s, which icestream cannot read; convert it with "
                    "gmsh FILE -save -format msh41 -o NEW.msh",
                    is_binary ? "binary" : "text", version,
                    p->has_blocks ? " from another kind of machine" : "");
}

static void read_names(parser *p) {
  ice_gmsh_file *file = p->file;
  p->in.reads_text = true;
  for (int64_t left = ice_gmsh_count(&p->in, 3); left && goes_on(p); left--) {
    const int32_t dimension = ice_gmsh_int(&p->in);
    const int64_t group = read_group(p);
    char *text = ice_gmsh_quoted(&p->in);
    if (dimension != 1) {
      free(text);
      continue;
    }
    file->names = grown(file->names, file->n_names, sizeof *file->names);
    file->names[file->n_names++] = (ice_gmsh_name){group, text};
  }
}

static void skip_ints(parser *p, int64_t count) {
  for (; count > 0 && goes_on(p); count--) ice_gmsh_int(&p->in);
}

static void skip_reals(parser *p, int count) {
  for (; count > 0 && goes_on(p); count--) ice_gmsh_real(&p->in);
}

static void read_entity(parser *p, int dimension, bool is_partition) {
  ice_gmsh_cursor *in = &p->in;
  const int32_t tag = ice_gmsh_int(in);
  bool is_curve = dimension == 1;
  if (is_partition) {
    is_curve &= ice_gmsh_int(in) == 1;   /* a cut through a surface has that surface's groups */
    skip_ints(p, 1);                     /* the entity that it is part of */
    skip_ints(p, ice_gmsh_count(in, 1)); /* its partitions */
  }
  skip_reals(p, dimension ? 6 : 3); /* its bounding box, or its position */
  for (int64_t left = ice_gmsh_count(in, 1); left && goes_on(p); left--) {
    const int64_t group = read_group(p);
    if (!is_curve) continue;
    p->memberships = ice_resize(p->memberships, p->n_memberships + 1, sizeof *p->memberships);
    p->memberships[p->n_memberships++] = membership(tag, group);
  }
  if (dimension) skip_ints(p, ice_gmsh_count(in, 1)); /* the entities that bound it */
}

static void read_entities(parser *p, bool are_partitions) {
  if (are_partitions) {
    ice_gmsh_size(&p->in);                       /* how many partitions there are */
    skip_ints(p, 2 * ice_gmsh_count(&p->in, 2)); /* their ghosts */
  }
  int64_t counts[4];
  for (int dimension = 0; dimension < 4; dimension++) counts[dimension] = ice_gmsh_count(&p->in, 5);
  for (int dimension = 0; dimension < 4; dimension++)
    for (int64_t i = 0; i < counts[dimension] && goes_on(p); i++)
      read_entity(p, dimension, are_partitions);
  if (p->n_memberships) p->n_memberships = ice_sort_unique(p->memberships, p->n_memberships);
}

static void read_position(parser *p, ice_gmsh_node *node, int n_parameters) {
  node->x = ice_gmsh_real(&p->in);
  node->y = ice_gmsh_real(&p->in);
  skip_reals(p, 1 + n_parameters);
}

static void check_total(const parser *p, int64_t found, int64_t claimed) {
  if (found != claimed)
    ice_gmsh_refuse(&p->in,
                    "%s claims %" PRId64 " entries, but its blocks hold %s; write the file again",
                    p->in.section.text, claimed, found < claimed ? "fewer" : "more");
}

static void read_node_blocks(parser *p) {
  ice_gmsh_cursor *in = &p->in;
  ice_gmsh_file *file = p->file;
  const int64_t n_blocks = ice_gmsh_count(in, 4), total = ice_gmsh_count(in, 4);
  ice_gmsh_size(in), ice_gmsh_size(in); /* the least and the greatest tag */
  file->nodes = ice_alloc(total, sizeof *file->nodes);
  for (int64_t block = 0; block < n_blocks && goes_on(p); block++) {
    const int32_t dimension = ice_gmsh_int(in);
    skip_ints(p, 1); /* its entity */
    const int n_parameters = ice_gmsh_int(in) ? dimension & 3 : 0;
    const int64_t first = file->n_nodes, end = first + ice_gmsh_count(in, 4);
    if (end > total) check_total(p, end, total);
    for (int64_t i = first; i < end && goes_on(p); i++) file->nodes[i].tag = ice_gmsh_size(in);
    while (file->n_nodes < end && goes_on(p))
      read_position(p, &file->nodes[file->n_nodes++], n_parameters);
  }
  check_total(p, file->n_nodes, total);
}

static void read_node_rows(parser *p) {
  ice_gmsh_file *file = p->file;
  const int64_t total = ice_gmsh_count(&p->in, 4);
  const bool have_parameters = strcmp(p->in.section.text, "$ParametricNodes") == 0;
  file->nodes = ice_alloc(total, sizeof *file->nodes);
  for (; file->n_nodes < total && goes_on(p); file->n_nodes++) {
    file->nodes[file->n_nodes].tag = ice_gmsh_size(&p->in);
    read_position(p, &file->nodes[file->n_nodes], 0);
    if (have_parameters) ice_gmsh_skip_line(&p->in);
  }
}

static int compare_tags(const void *a, const void *b) {
  const ice_gmsh_node *first = a, *second = b;
  return (first->tag > second->tag) - (first->tag < second->tag);
}

static void read_nodes(parser *p) {
  ice_gmsh_file *file = p->file;
  if (file->nodes) {
    ice_gmsh_refuse(&p->in, "this is a second $Nodes; keep one mesh to a file");
    return;
  }
  (p->has_blocks ? read_node_blocks : read_node_rows)(p);
  if (!file->nodes) return; /* the section was refused */
  qsort(file->nodes, (size_t)file->n_nodes, sizeof *file->nodes, compare_tags);
  for (int64_t i = 1; i < file->n_nodes; i++)
    if (file->nodes[i].tag == file->nodes[i - 1].tag)
      ice_gmsh_refuse(&p->in, "two nodes have the tag %" PRId64 "; give each its own",
                      file->nodes[i].tag);
}

static ice_global read_corner(parser *p) {
  const ice_gmsh_file *file = p->file;
  const ice_gmsh_node wanted = {.tag = ice_gmsh_size(&p->in)}, *found = NULL;
  if (file->n_nodes) {
    const int64_t usual = wanted.tag - file->nodes[0].tag; /* its place, if the tags have no gaps */
    if (usual >= 0 && usual < file->n_nodes && file->nodes[usual].tag == wanted.tag) return usual;
    found = bsearch(&wanted, file->nodes, (size_t)file->n_nodes, sizeof wanted, compare_tags);
  }
  if (found) return found - file->nodes;
  ice_gmsh_refuse(&p->in,
                  "an element has the node %" PRId64 ", which $Nodes has not listed; write the "
                  "file again",
                  wanted.tag);
  return 0;
}

static void read_triangle(parser *p) {
  ice_gmsh_file *file = p->file;
  file->triangles = grown(file->triangles, file->n_triangles, sizeof *file->triangles);
  ice_global *corners = file->triangles[file->n_triangles];
  for (int i = 0; i < 3; i++) corners[i] = read_corner(p);
  /* Format 2.2 repeats a triangle for each further physical group that it is in. */
  if (!file->n_triangles ||
      memcmp(corners, file->triangles[file->n_triangles - 1], sizeof *file->triangles) != 0)
    file->n_triangles++;
}

static void read_line(parser *p, const int64_t *groups, int64_t n_groups) {
  ice_gmsh_file *file = p->file;
  const ice_global from = read_corner(p), to = read_corner(p);
  for (int64_t i = 0; i < n_groups; i++) {
    file->lines = grown(file->lines, file->n_lines, sizeof *file->lines);
    file->lines[file->n_lines++] = (ice_gmsh_line){groups[i], {from, to}};
  }
}

static void read_element(parser *p, int32_t type, const int64_t *groups, int64_t n_groups) {
  switch (type) {
  case POINT: read_corner(p); break;
  case LINE: read_line(p, groups, n_groups); break;
  case TRIANGLE: read_triangle(p); break;
  case QUADRANGLE:
    ice_gmsh_refuse(&p->in, "this element is a quadrangle; mesh without Recombine, for triangles");
    break;
  default:
    ice_gmsh_refuse(&p->in,
                    "this element is of type %d, and icestream takes only triangles with three "
                    "nodes; mesh with gmsh -2 -order 1",
                    type);
  }
}

static int64_t groups_of_curve(parser *p, int32_t curve, int64_t groups[MOST_GROUPS_OF_CURVE]) {
  const int64_t lowest = membership(curve, 0), highest = membership(curve, UINT32_MAX);
  const int64_t first = ice_sorted_place(p->memberships, p->n_memberships, lowest);
  const int64_t count = ice_sorted_place(p->memberships, p->n_memberships, highest) - first;
  if (count > MOST_GROUPS_OF_CURVE) {
    ice_gmsh_refuse(&p->in, "curve %d is in over %d physical groups; put it in fewer", curve,
                    MOST_GROUPS_OF_CURVE);
    return 0;
  }
  for (int64_t i = 0; i < count; i++) groups[i] = p->memberships[first + i] - lowest;
  return count;
}

static void read_element_blocks(parser *p) {
  ice_gmsh_cursor *in = &p->in;
  const int64_t n_blocks = ice_gmsh_count(in, 4), total = ice_gmsh_count(in, 2);
  ice_gmsh_size(in), ice_gmsh_size(in); /* the least and the greatest tag */
  int64_t found = 0, groups[MOST_GROUPS_OF_CURVE];
  for (int64_t block = 0; block < n_blocks && goes_on(p); block++) {
    skip_ints(p, 1); /* its dimension */
    const int32_t entity = ice_gmsh_int(in), type = ice_gmsh_int(in);
    const int64_t n_groups = type == LINE ? groups_of_curve(p, entity, groups) : 0;
    for (int64_t left = ice_gmsh_count(in, 2); left && goes_on(p); left--, found++) {
      ice_gmsh_size(in); /* its own tag */
      read_element(p, type, groups, n_groups);
    }
  }
  check_total(p, found, total);
}

static void read_element_rows(parser *p) {
  for (int64_t left = ice_gmsh_count(&p->in, 4); left && goes_on(p); left--) {
    ice_gmsh_size(&p->in); /* its own tag */
    const int32_t type = ice_gmsh_int(&p->in);
    const int64_t n_tags = ice_gmsh_count(&p->in, 1), group = n_tags ? read_group(p) : 0;
    skip_ints(p, n_tags - 1);
    read_element(p, type, &group, group != 0);
  }
}

static void read_section(parser *p) {
  const char *name = p->in.section.text;
  if (strcmp(name, "$MeshFormat") == 0)
    read_format(p);
  else if (strcmp(name, "$PhysicalNames") == 0)
    read_names(p);
  else if (p->has_blocks && ice_text_ends_with(name, "Entities")) /* whole or partitioned */
    read_entities(p, strcmp(name, "$Entities") != 0);
  else if (strcmp(name, "$Nodes") == 0 || strcmp(name, "$ParametricNodes") == 0)
    read_nodes(p);
  else if (strcmp(name, "$Elements") == 0)
    (p->has_blocks ? read_element_blocks : read_element_rows)(p);
  else
    ice_gmsh_skip_section(&p->in);
  ice_gmsh_leave_section(&p->in);
}

ice_status ice_gmsh_parse(ice_gmsh_file *file, const char *path, ice_error *err) {
  *file = (ice_gmsh_file){0};
  parser p = {.in = {.path = path, .err = err}, .file = file};
  if (ice_mapping_open(&p.in.file, path, err)) return err->status;
  while (ice_gmsh_enter_section(&p.in)) read_section(&p);
  ice_mapping_close(&p.in.file);
  free(p.memberships);
  if (file->n_triangles) return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: it holds no triangles; mesh with gmsh -2, and if there are physical groups, "
                  "put the surface in one too",
                  path);
}

void ice_gmsh_free(ice_gmsh_file *file) {
  free(file->nodes);
  free(file->triangles);
  free(file->lines);
  for (int64_t i = 0; i < file->n_names; i++) free(file->names[i].text);
  free(file->names);
  *file = (ice_gmsh_file){0};
}
