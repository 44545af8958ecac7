#include "verify/case.h"

#include "base/memory.h"
#include "base/text.h"
#include "mesh/rectangle.h"

#include <stdlib.h>
#include <string.h>

static const double ANGLE = 0.5; /* far from the axes and from their diagonals [radians] */

const ice_case *ice_case_named(const char *name) {
  for (const ice_case *c = ice_cases; c->name; c++)
    if (strcmp(c->name, name) == 0) return c;
  return NULL;
}

static char *whole_deck(const ice_case *c) {
  return ice_text_format("%s"
                         "define.angle: %s\n"
                         "define.s: x * cos(angle) + y * sin(angle)\n"
                         "define.across: y * cos(angle) - x * sin(angle)\n"
                         "define.exact_vx: u * cos(angle) - v * sin(angle)\n"
                         "define.exact_vy: v * cos(angle) + u * sin(angle)\n"
                         "initial: {vx: exact_vx, vy: exact_vy}\n",
                         c->deck, ice_exact(ANGLE).text);
}

ice_status ice_case_open(const ice_case *c, int level, const ice_comm *comm, ice_request request,
                         ice_problem *problem, ice_error *err) {
  char *text = whole_deck(c);
  request.input = c->name;
  request.text = text;
  ice_problem_open(problem, comm, request, err);
  free(text);
  if (err->status) return err->status;

  ice_deck *deck = &problem->deck;
  if (deck->mesh.file)
    return ice_fail(err, ICE_BAD_INPUT, "%s: the case makes its own meshes; leave out mesh.file",
                    c->name);
  /* Refinement would leave regular patches, on which errors cancel. */
  deck->mesh.rectangle.spacing /= 1 << (level + deck->mesh.refine);
  deck->mesh.refine = 0;
  problem->size.nodes *= 1 << 2 * level;
  problem->size.faces *= 1 << 2 * level;
  return ICE_OK;
}

ice_status ice_case_open_at(const ice_case *c, const char *name, double value, const ice_comm *comm,
                            ice_request request, ice_problem *problem, ice_error *err) {
  char *set = ice_text_format("define.%s=%s", name, ice_exact(value).text);
  const char **sets = ice_resize(NULL, request.n_sets + 1, sizeof *sets);
  for (int i = 0; i < request.n_sets; i++) sets[i] = request.sets[i];
  sets[request.n_sets++] = set;
  request.sets = sets;
  ice_case_open(c, 0, comm, request, problem, err);
  free(sets);
  free(set);
  return err->status;
}

double ice_case_value(const ice_source *source, double x, double y) {
  if (source->kind != ICE_SOURCE_EXPRESSION) return source->number;
  const double variables[ICE_VARIABLES] = {[ICE_VARIABLE_X] = x, [ICE_VARIABLE_Y] = y};
  return ice_program_run(&source->program, variables);
}

static void grade(ice_mesh *mesh, const double x[2], double grading) {
  const double length = x[1] - x[0];
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    mesh->x[v] = x[0] + length * (pow(grading, (mesh->x[v] - x[0]) / length) - 1) / (grading - 1);
}

ice_status ice_case_load(const ice_case *c, ice_problem *problem, ice_error *err) {
  if (ice_problem_load_mesh(problem, err)) return err->status;
  const ice_deck *deck = &problem->deck;
  ice_mesh *mesh = &problem->mesh;
  ice_mesh_roughen(mesh, deck->mesh.rectangle.x, deck->mesh.rectangle.y,
                   deck->mesh.rectangle.spacing, (uint64_t)mesh->nodes.total);
  if (c->grading) grade(mesh, deck->mesh.rectangle.x, c->grading);
  ice_mesh_rotate(mesh, ANGLE);
  if (ice_problem_load_fields(problem, err) || !c->slab) return err->status;
  ice_field_free(&mesh->fields[ICE_FIELD_THICKNESS]);
  double *thickness = ice_mesh_new_field(mesh, ICE_FIELD_THICKNESS, ICE_AT_NODES);
  for (ice_global v = 0; v < mesh->nodes.count; v++) thickness[v] = c->slab;
  return ICE_OK;
}
