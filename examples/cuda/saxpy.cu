// Ways to time one CUDA kernel, of which the first is the usual mistake. docs/functions.md has the command.
#include <cstdio>
#include <cstdlib>

__global__ void saxpy(float *y, const float *x, size_t items) {
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < items)
        y[i] += 0.5f * x[i];
}

static float *host, *x, *y;
static cudaEvent_t before, after;

static void check(cudaError_t status, const char *step) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s: %s\n", step, cudaGetErrorString(status));
    abort();
}

// The host's clock stops once the kernel is queued, so this costs about the same at any size.
void unwaited(size_t items) {
    const unsigned threads = 256;
    saxpy<<<(items + threads - 1) / threads, threads>>>(y, x, items);
}

void waited(size_t items) {
    unwaited(items);
    check(cudaDeviceSynchronize(), "running the kernel");
}

// Returns the least of a few launches by the device's own clock, which leaves out waking the host.
double device_ns(size_t items) {
    float least_ms = 1e30f, ms;
    for (int launch = 0; launch < 5; launch++) {
        check(cudaEventRecord(before), "recording an event");
        unwaited(items);
        check(cudaEventRecord(after), "recording an event");
        check(cudaEventSynchronize(after), "running the kernel");
        check(cudaEventElapsedTime(&ms, before, after), "reading the device's clock");
        least_ms = ms < least_ms ? ms : least_ms;
    }
    return least_ms * 1e6;
}

// The host's memory is pinned, so each copy has ended when the call returns.
void to_device(size_t items) {
    check(cudaMemcpy(x, host, items * sizeof *x, cudaMemcpyHostToDevice), "copying to the device");
}

void from_device(size_t items) {
    check(cudaMemcpy(host, y, items * sizeof *y, cudaMemcpyDeviceToHost), "copying from the device");
}

// The set-up. The first launch loads the kernel, and each timed call starts with an idle device.
void idle(size_t items) {
    if (!host) {
        int devices;
        check(cudaGetDeviceCount(&devices), "there is no CUDA device to use");
        check(cudaMallocHost(&host, items * sizeof *host), "allocating pinned memory");
        check(cudaMalloc(&x, items * sizeof *x), "allocating on the device");
        check(cudaMalloc(&y, items * sizeof *y), "allocating on the device");
        for (size_t i = 0; i < items; i++)
            host[i] = 1;
        to_device(items);
        check(cudaMemset(y, 0, items * sizeof *y), "clearing on the device");
        check(cudaEventCreate(&before), "making an event");
        check(cudaEventCreate(&after), "making an event");
        unwaited(items);
    }
    check(cudaGetLastError(), "starting the kernel");
    check(cudaDeviceSynchronize(), "running the kernel");
}
