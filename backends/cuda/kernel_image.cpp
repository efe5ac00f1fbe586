// The fat binaries that nvcc made, as read-only data. COFF has no stack of sections, and exports nothing unasked.
#ifdef _WIN32
#define TINTYPE_IN_DATA(symbol, text) ".section .rdata,\"dr\"\n" text ".text\n"
#else
#define TINTYPE_IN_DATA(symbol, text) ".pushsection .rodata\n.hidden " symbol "\n" text ".popsection\n"
#endif

#define TINTYPE_EMBED(name)                                                                                            \
    asm(TINTYPE_IN_DATA("tintype_cuda_" name, ".balign 64\n"                                                           \
                                              ".globl tintype_cuda_" name "\n"                                         \
                                              "tintype_cuda_" name ":\n"                                               \
                                              ".incbin \"" TINTYPE_IMAGE_DIR "/" name ".fatbin\"\n"))

TINTYPE_EMBED("kernels");
TINTYPE_EMBED("kernels_bf16");
TINTYPE_EMBED("kernels_eight_bit");
TINTYPE_EMBED("kernels_hopper");
