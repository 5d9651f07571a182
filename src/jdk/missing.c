__asm__(".weak vector_lanes; .hidden vector_lanes; vector_lanes: xor %eax, %eax; ret");
