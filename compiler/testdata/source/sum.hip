#include <hip/hip_runtime.h>

__global__ void __launch_bounds__(256) sum(const float4 *in, float *out, int n) {
  __shared__ float partial[256];
  float own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    own += in[i].x + sqrtf(in[i].y) + expf(in[i].z);
  partial[threadIdx.x] = own;
  __syncthreads();
  own = partial[255 - threadIdx.x];
  for (int distance = warpSize / 2; distance; distance /= 2)
    own += __shfl_down(own, distance);
  atomicAdd(out, max(own, 0.f));
}

void launch(const float4 *in, float *out, int n) { sum<<<dim3(64), 256>>>(in, out, n); }
