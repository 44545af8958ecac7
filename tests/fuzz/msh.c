/* Gmsh's meshes. */
#include "files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  load_as_mesh(data, size,
               "geometry: {bed: -900, thickness: 400}\n"
               "rheology.hardness: 1e8\n"
               "boundaries.south: {type: velocity, vx: x, vy: 0}\n");
  return 0;
}
