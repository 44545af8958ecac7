/* Recordings of work, as CUDA graphs. */
#include "cuda/algebra.cuh"

struct ice_recordings {
  bool is_capturing;
  cudaGraphExec_t recording;
  size_t n_recorded;
};

void ice_cuda_begin_recording(ice_queue *queue) {
  if (!queue->recordings)
    queue->recordings = (ice_recordings *)ice_alloc(1, sizeof(ice_recordings));
  ICE_CUDA(queue, cudaStreamBeginCapture(queue->stream, cudaStreamCaptureModeRelaxed));
  queue->recordings->is_capturing = !queue->fault.status;
}

/* Changing the kernels and arguments of the last recording costs far less than making a new one.
 * Each is a chain of kernels, so that can be done if the two are of one length. */
void ice_cuda_end_recording(ice_queue *queue) {
  /* Ending a capture that never began would leave an error for the first launch after recover(). */
  if (!queue->recordings->is_capturing) return;
  queue->recordings->is_capturing = false;
  cudaGraph_t graph = nullptr;
  if (!ice_cuda_ok(cudaStreamEndCapture(queue->stream, &graph), "recording work", &queue->fault))
    return;
  size_t length = 0;
  ICE_CUDA(queue, cudaGraphGetNodes(graph, nullptr, &length));
  cudaGraphExecUpdateResultInfo update;
  if (queue->recordings->recording &&
      (length != queue->recordings->n_recorded ||
       cudaGraphExecUpdate(queue->recordings->recording, graph, &update) != cudaSuccess)) {
    (void)cudaGetLastError(); /* a refused change is no fault */
    ICE_CUDA(queue, cudaGraphExecDestroy(queue->recordings->recording));
    queue->recordings->recording = nullptr;
  }
  if (!queue->recordings->recording)
    ICE_CUDA(queue, cudaGraphInstantiate(&queue->recordings->recording, graph));
  queue->recordings->n_recorded = length;
  ice_cuda_ok(cudaGraphDestroy(graph), "cudaGraphDestroy", &queue->fault);
}

void ice_cuda_replay(ice_queue *queue) {
  ICE_CUDA(queue, cudaGraphLaunch(queue->recordings->recording, queue->stream));
}

void ice_cuda_drop_recordings(ice_queue *queue) {
  if (queue->recordings && queue->recordings->recording)
    (void)cudaGraphExecDestroy(queue->recordings->recording);
  free(queue->recordings);
}
