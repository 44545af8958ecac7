/* What the files of the cuda back end's algebra share. */
#ifndef ICE_CUDA_ALGEBRA_CUH
#define ICE_CUDA_ALGEBRA_CUH

#include "cuda/tile.cuh"

/* jacobian.cu */
int64_t ice_cuda_jacobian_bytes(ice_tile_extent largest);
void ice_cuda_list_triangles(ice_operator *op, ice_local *triangles);
void ice_cuda_assemble(ice_operator *op, const ice_jacobian *job);

/* patches.cu */
void ice_cuda_pass_patches(ice_operator *op, ice_tile_set patches, const ice_pass *pass);
void ice_cuda_smooth(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job);

/* graphs.cu */
void ice_cuda_begin_recording(ice_queue *queue);
void ice_cuda_end_recording(ice_queue *queue);
void ice_cuda_replay(ice_queue *queue);

#endif
