/* The machine has more, but the image is held to 1 MiB of flash and 48 KiB of RAM. */
MEMORY {
  FLASH   : ORIGIN = 0x00000000, LENGTH = 896K
  LEXICON : ORIGIN = 0x000E0000, LENGTH = 128K
  RAM     : ORIGIN = 0x20000000, LENGTH = 48K
}
_lexicon_start = ORIGIN(LEXICON);
_lexicon_end = ORIGIN(LEXICON) + LENGTH(LEXICON);

/* Tells `wug device --qemu` which machine to start. */
wug_qemu_mps2_an386 = 1;
