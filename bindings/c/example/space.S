/* Links the file that -DSPACE='"chip.wug"' names into read-only memory. */
    .section .rodata.space, "a"
    .global space_start, space_end
    .balign 64
space_start:
    .incbin SPACE
space_end:

#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
