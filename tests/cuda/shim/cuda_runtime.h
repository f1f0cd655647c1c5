/*
 * As much of CUDA as generated code uses, played out on the host, so that a C++ compiler and its
 * sanitizers can run the very same kernels.
 *
 * Blocks run one after another, and so do a block's threads. At a barrier, a thread calls the next
 * one on its own stack, and goes on only when all later threads have ended: by then, every thread
 * has come to the barrier. That serves kernels with one barrier, and any other use of it aborts.
 *
 * Like a device, it puts work off: a stream runs only when it is waited for, and a graph only when
 * it is launched. With SHIM_DEVICES=0 there is no device, and with SHIM_REFUSE set no launch
 * starts.
 */
#ifndef MULLION_TESTS_SHIM_CUDA_RUNTIME_H
#define MULLION_TESTS_SHIM_CUDA_RUNTIME_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

struct dim3 {
    unsigned x;
    explicit dim3(unsigned count = 0) : x(count) {
    }
};

/* UBSan holds each access to these alignments, as a device does. */
struct alignas(8) uint2 {
    uint32_t x, y;
};
struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};

inline dim3 threadIdx, blockIdx, blockDim;

template <typename T> T __ldg(const T *from) {
    return *from;
}

inline void __stwb(uint4 *to, uint4 bits) {
    *to = bits;
}

inline uint32_t __umulhi(uint32_t a, uint32_t b) {
    return (uint32_t)((uint64_t)a * b >> 32);
}

inline uint64_t __umul64hi(uint64_t a, uint64_t b) {
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, uint32_t shift) {
    return (uint32_t)(((uint64_t)high << 32 | low) >> (shift & 31));
}

#define SHIM_ARITHMETIC(name, sign)                                                                \
    inline float __f##name##_rn(float a, float b) {                                                \
        return a sign b;                                                                           \
    }                                                                                              \
    inline double __d##name##_rn(double a, double b) {                                             \
        return a sign b;                                                                           \
    }
SHIM_ARITHMETIC(add, +)
SHIM_ARITHMETIC(sub, -)
SHIM_ARITHMETIC(mul, *)
SHIM_ARITHMETIC(div, /)

namespace shim {

typedef std::vector<std::function<void()>> Work;

struct Stream {
    Work waiting, *graph = nullptr;
};

inline const std::function<void()> *kernel;
inline unsigned started, at_barrier;
inline bool capturing;

inline void require(bool condition, const char *fault) {
    if (!condition) {
        fprintf(stderr, "CUDA shim: %s\n", fault);
        abort();
    }
}

inline void run_threads() {
    while (started < blockDim.x) {
        threadIdx.x = started++;
        (*kernel)();
    }
}

inline void run_grid(unsigned blocks, unsigned threads, const std::function<void()> &body) {
    kernel = &body;
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        started = at_barrier = 0;
        run_threads();
        require(at_barrier == 0 || at_barrier == threads, "not every thread met the barrier once");
    }
}

/* The default stream runs at once, for callers that have no way to wait for it. */
inline void enqueue(Stream *stream, std::function<void()> work) {
    if (stream) {
        (stream->graph ? *stream->graph : stream->waiting).push_back(std::move(work));
    } else {
        require(!capturing, "the default stream was used during a capture");
        work();
    }
}

template <typename... Parameters, size_t... N>
std::function<void()> bind(void (*function)(Parameters...), void **arguments,
                           std::index_sequence<N...>) {
    return [function, copies = std::make_tuple(*(Parameters *)arguments[N]...)] {
        std::apply(function, copies);
    };
}

} // namespace shim

inline void __syncthreads() {
    const unsigned self = threadIdx.x;
    shim::at_barrier++;
    shim::run_threads();
    threadIdx.x = self;
}

enum cudaError_t {
    cudaSuccess,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorNoDevice
};
enum cudaMemcpyKind {
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice
};
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal
};

typedef shim::Stream *cudaStream_t;
typedef shim::Work *cudaGraph_t, *cudaGraphExec_t;
typedef struct ShimEvent {
    cudaStream_t stream;
    clock_t time;
} * cudaEvent_t;

struct cudaDeviceProp {
    char name[256];
    int l2CacheSize;
};

template <typename... Parameters>
cudaError_t cudaLaunchKernel(void (*function)(Parameters...), dim3 grid, dim3 block,
                             void **arguments, size_t, cudaStream_t stream) {
    static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel takes 4 KiB of parameters");
    if (grid.x == 0 || grid.x > INT32_MAX || block.x > 1024 || getenv("SHIM_REFUSE")) {
        return cudaErrorInvalidConfiguration;
    }
    auto body = shim::bind(function, arguments, std::index_sequence_for<Parameters...>());
    shim::enqueue(stream, [=] { shim::run_grid(grid.x, block.x, body); });
    return cudaSuccess;
}

inline const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorNoDevice ? "no device" : "the shim refused a call";
}

inline cudaError_t cudaGetDeviceCount(int *count) {
    *count = getenv("SHIM_DEVICES") ? atoi(getenv("SHIM_DEVICES")) : 1;
    return cudaSuccess;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int) {
    *properties = {"the host shim", 1024};
    return cudaSuccess;
}

inline cudaError_t cudaMalloc(void **memory, size_t bytes) {
    shim::require(!shim::capturing, "memory was allocated during a capture");
    return posix_memalign(memory, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline cudaError_t cudaFree(void *memory) {
    free(memory);
    return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t stream) {
    shim::enqueue(stream, [=] { memcpy(to, from, bytes); });
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    shim::enqueue(stream, [=] { memset(to, byte, bytes); });
    return cudaSuccess;
}

inline cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = new shim::Stream;
    return cudaSuccess;
}

inline cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    delete stream;
    return cudaSuccess;
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    shim::require(!shim::capturing, "a stream was waited for during a capture");
    for (const auto &work : std::exchange(stream->waiting, {})) {
        work();
    }
    return cudaSuccess;
}

inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
    stream->graph = new shim::Work;
    shim::capturing = true;
    return cudaSuccess;
}

inline cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    *graph = std::exchange(stream->graph, nullptr);
    shim::capturing = false;
    return cudaSuccess;
}

inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *copy, cudaGraph_t graph, int) {
    *copy = new shim::Work(*graph);
    return cudaSuccess;
}

inline cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}

inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
    return cudaGraphDestroy(graph);
}

inline cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
    for (const auto &work : *graph) {
        shim::enqueue(stream, work);
    }
    return cudaSuccess;
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event) {
    *event = new ShimEvent();
    return cudaSuccess;
}

inline cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    event->stream = stream;
    shim::enqueue(stream, [=] { event->time = clock(); });
    return cudaSuccess;
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return cudaStreamSynchronize(event->stream);
}

inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    *milliseconds = (float)(end->time - start->time) * 1e3F / CLOCKS_PER_SEC;
    return cudaSuccess;
}

#endif
