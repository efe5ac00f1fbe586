// The fat binary that nvcc made of kernels.cu, as read-only data.
asm(".pushsection .rodata\n"
    ".balign 64\n"
    ".globl tintype_cuda_kernels\n"
    ".hidden tintype_cuda_kernels\n"
    "tintype_cuda_kernels:\n"
    ".incbin \"" TINTYPE_KERNEL_IMAGE "\"\n"
    ".popsection\n");
