/* The machine has more, but the image is held to 1,072 KiB of flash and 48 KiB of RAM. */
MEMORY {
  FLASH   : ORIGIN = 0x80000000, LENGTH = 944K
  LEXICON : ORIGIN = 0x800EC000, LENGTH = 128K
  RAM     : ORIGIN = 0x80110000, LENGTH = 48K
}
_lexicon_start = ORIGIN(LEXICON);
_lexicon_end = ORIGIN(LEXICON) + LENGTH(LEXICON);

REGION_ALIAS("REGION_TEXT", FLASH);
REGION_ALIAS("REGION_RODATA", FLASH);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", RAM);

/* Tells `wug device --qemu` which machine to start. */
wug_qemu_virt = 1;
