// The part of HIP that a kernel commonly needs, in terms of clang's builtins.
// The host's functions are only declared, since only the device side is compiled.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))

#define __HIP_BOUNDS_1(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __HIP_BOUNDS_2(threads, waves) __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(waves)))
#define __HIP_THIRD(a, b, c, ...) c
#define __launch_bounds__(...) __HIP_THIRD(__VA_ARGS__, __HIP_BOUNDS_2, __HIP_BOUNDS_1, )(__VA_ARGS__)

#define __HIP_INLINE static __device__ inline __attribute__((always_inline))

// Where a thread is.

#define __HIP_AXIS(axis, value)                          \
  __declspec(property(get = __##axis)) unsigned axis;    \
  __HIP_INLINE unsigned __##axis() { return value; }
#define __HIP_COORDINATES(name, X, Y, Z)                 \
  struct __hip_##name {                                  \
    __HIP_AXIS(x, X) __HIP_AXIS(y, Y) __HIP_AXIS(z, Z)   \
  };                                                     \
  extern const __device__ __attribute__((weak)) __hip_##name name;
// A kernel's hidden arguments start with the number of blocks on each axis.
#define __HIP_BLOCKS(axis) ((const __attribute__((address_space(4))) unsigned *)__builtin_amdgcn_implicitarg_ptr())[axis]

__HIP_COORDINATES(threadIdx, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z())
__HIP_COORDINATES(blockIdx, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z())
__HIP_COORDINATES(blockDim, __builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(), __builtin_amdgcn_workgroup_size_z())
__HIP_COORDINATES(gridDim, __HIP_BLOCKS(0), __HIP_BLOCKS(1), __HIP_BLOCKS(2))

#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#if __has_builtin(__builtin_amdgcn_wavefrontsize)
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())
#else
#define warpSize __AMDGCN_WAVEFRONT_SIZE__
#endif
#else
static constexpr int warpSize = 64;
#endif

__HIP_INLINE unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

// Barriers, atomics and exchanges between lanes.

__HIP_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__HIP_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__HIP_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__HIP_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

#define __HIP_ATOMIC(name, builtin)                                                        \
  template <class T, class V> __HIP_INLINE T name(T *at, V value) {                        \
    return builtin(at, (T)value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);              \
  }
__HIP_ATOMIC(atomicAdd, __hip_atomic_fetch_add)
__HIP_ATOMIC(atomicSub, __hip_atomic_fetch_sub)
__HIP_ATOMIC(atomicMin, __hip_atomic_fetch_min)
__HIP_ATOMIC(atomicMax, __hip_atomic_fetch_max)
__HIP_ATOMIC(atomicAnd, __hip_atomic_fetch_and)
__HIP_ATOMIC(atomicOr, __hip_atomic_fetch_or)
__HIP_ATOMIC(atomicXor, __hip_atomic_fetch_xor)
__HIP_ATOMIC(atomicExch, __hip_atomic_exchange)
template <class T, class U, class V> __HIP_INLINE T atomicCAS(T *at, U expected, V value) {
  T found = expected;
  __hip_atomic_compare_exchange_strong(at, &found, (T)value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  return found;
}

template <class T> __HIP_INLINE T __hip_from_lane(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words)
    word = __builtin_amdgcn_ds_bpermute(lane << 2, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}
template <class T> __HIP_INLINE T __shfl(T value, int lane, int width = warpSize) {
  return __hip_from_lane(value, (__lane_id() & -width) + (lane & (width - 1)));
}
template <class T> __HIP_INLINE T __shfl_up(T value, unsigned delta, int width = warpSize) {
  unsigned own = __lane_id();
  return __hip_from_lane(value, (own & (width - 1)) >= delta ? own - delta : own);
}
template <class T> __HIP_INLINE T __shfl_down(T value, unsigned delta, int width = warpSize) {
  unsigned own = __lane_id();
  return __hip_from_lane(value, (own & (width - 1)) + delta < (unsigned)width ? own + delta : own);
}
template <class T> __HIP_INLINE T __shfl_xor(T value, int mask, int width = warpSize) {
  int own = __lane_id();
  return __hip_from_lane(value, (own ^ mask) < (own & -width) + width ? own ^ mask : own);
}
__HIP_INLINE unsigned long long __ballot(int holds) { return __builtin_amdgcn_uicmp(holds, 0, 33 /* not equal */); }
__HIP_INLINE int __any(int holds) { return __ballot(holds) != 0; }
__HIP_INLINE int __all(int holds) { return __ballot(!holds) == 0; }

// Arithmetic. What the backend cannot do to full precision by itself comes from libclc, under OpenCL's names.

#define __HIP_MATH_1(name)                                                 \
  __HIP_INLINE float name##f(float x) { return __builtin_##name##f(x); }   \
  __HIP_INLINE double name(double x) { return __builtin_##name(x); }
#define __HIP_MATH_2(name)                                                           \
  __HIP_INLINE float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
  __HIP_INLINE double name(double x, double y) { return __builtin_##name(x, y); }
#define __HIP_LIBCLC(name, length)                                 \
  __device__ float name##f(float) __asm__("_Z" #length #name "f"); \
  __device__ double name(double) __asm__("_Z" #length #name "d");
#define __HIP_FLOAT_ONLY(name, length)                                   \
  __HIP_INLINE float name##f(float x) { return __builtin_##name##f(x); } \
  __device__ double name(double) __asm__("_Z" #length #name "d");

__HIP_MATH_1(sqrt) __HIP_MATH_1(fabs) __HIP_MATH_1(floor) __HIP_MATH_1(ceil) __HIP_MATH_1(trunc) __HIP_MATH_1(rint) __HIP_MATH_1(round)
__HIP_MATH_2(fmin) __HIP_MATH_2(fmax) __HIP_MATH_2(copysign)
__HIP_FLOAT_ONLY(exp, 3) __HIP_FLOAT_ONLY(exp2, 4) __HIP_FLOAT_ONLY(log, 3) __HIP_FLOAT_ONLY(log2, 4) __HIP_FLOAT_ONLY(log10, 5)
__HIP_LIBCLC(sin, 3) __HIP_LIBCLC(cos, 3) __HIP_LIBCLC(tan, 3) __HIP_LIBCLC(asin, 4) __HIP_LIBCLC(acos, 4) __HIP_LIBCLC(atan, 4)
__HIP_LIBCLC(tanh, 4) __HIP_LIBCLC(erf, 3) __HIP_LIBCLC(cbrt, 4) __HIP_LIBCLC(expm1, 5) __HIP_LIBCLC(log1p, 5)
__device__ float powf(float, float) __asm__("_Z3powff");
__device__ double pow(double, double) __asm__("_Z3powdd");
__device__ float atan2f(float, float) __asm__("_Z5atan2ff");
__HIP_INLINE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
__HIP_INLINE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
__HIP_INLINE float rsqrtf(float x) { return __builtin_amdgcn_rsqf(x); }
__HIP_INLINE float __expf(float x) { return __builtin_amdgcn_exp2f(x * 0x1.715476p+0f); }
__HIP_INLINE float __logf(float x) { return __builtin_amdgcn_logf(x) * 0x1.62e430p-1f; }
__HIP_INLINE float __sinf(float x) { return __builtin_sinf(x); }
__HIP_INLINE float __cosf(float x) { return __builtin_cosf(x); }
__HIP_INLINE float __fdividef(float x, float y) { return x * __builtin_amdgcn_rcpf(y); }
__HIP_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__HIP_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HIP_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HIP_INLINE int __ffs(int x) { return __builtin_ffs(x); }
__HIP_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HIP_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__HIP_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HIP_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
template <class T> __HIP_INLINE T __ldg(const T *at) { return *at; }

#define __HIP_MIN_MAX(T)                               \
  __HIP_INLINE T min(T x, T y) { return y < x ? y : x; } \
  __HIP_INLINE T max(T x, T y) { return x < y ? y : x; }
__HIP_MIN_MAX(int) __HIP_MIN_MAX(unsigned) __HIP_MIN_MAX(long) __HIP_MIN_MAX(unsigned long) __HIP_MIN_MAX(long long) __HIP_MIN_MAX(unsigned long long)
__HIP_INLINE float min(float x, float y) { return fminf(x, y); }
__HIP_INLINE float max(float x, float y) { return fmaxf(x, y); }

// Vectors.

#define __HIP_VECTORS(name, T)                                                                    \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                            \
  struct name##3 { T x, y, z; };                                                                  \
  struct __align__(4 * sizeof(T)) name##4 { T x, y, z, w; };                                      \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                   \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                           \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__HIP_VECTORS(char, signed char) __HIP_VECTORS(uchar, unsigned char) __HIP_VECTORS(short, short) __HIP_VECTORS(ushort, unsigned short)
__HIP_VECTORS(int, int) __HIP_VECTORS(uint, unsigned) __HIP_VECTORS(float, float) __HIP_VECTORS(double, double)

// The host's side, so that a whole program parses.

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
enum hipError_t { hipSuccess };
enum hipMemcpyKind { hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice, hipMemcpyDefault };
typedef struct ihipStream_t *hipStream_t;
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = nullptr);
template <class T> hipError_t hipMalloc(T **at, size_t size);
hipError_t hipFree(void *at);
hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind);
hipError_t hipMemset(void *to, int value, size_t size);
hipError_t hipDeviceSynchronize();
hipError_t hipGetLastError();
const char *hipGetErrorString(hipError_t error);
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
