/* The mesh that a deck describes under mesh.raster. All collective. */
#ifndef ICE_SETUP_RASTER_MESH_H
#define ICE_SETUP_RASTER_MESH_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* About how large the mesh will be, judged by a sample of the mask. */
ice_status ice_raster_mesh_estimate(const ice_deck *deck, const ice_comm *comm, ice_global *n_nodes,
                                    ice_global *n_faces, ice_error *err);

ice_status ice_raster_mesh_create(const ice_deck *deck, const ice_comm *comm, ice_mesh *mesh,
                                  ice_error *err);

#endif
