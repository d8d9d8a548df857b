// Put SHMLAB_VECTORISED before a function to have it compiled for each vector extension. The loader
// picks the best that the CPU has, so the program still runs on any x86-64.
#pragma once

// ThreadSanitizer is not yet set up when the loader chooses. AArch64 always has its vector unit.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define SHMLAB_VECTORISED [[gnu::target_clones("avx2", "sse4.1", "default")]]
#else
#define SHMLAB_VECTORISED
#endif
