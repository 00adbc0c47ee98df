MEMORY {
  FLASH   : ORIGIN = 0x00000000, LENGTH = 236K
  LEXICON : ORIGIN = 0x0003B000, LENGTH = 20K
  RAM     : ORIGIN = 0x20000000, LENGTH = 16K
}
_lexicon_start = ORIGIN(LEXICON);
_lexicon_end = ORIGIN(LEXICON) + LENGTH(LEXICON);

/* Tells `wug device --qemu` which machine to start. */
wug_qemu_microbit = 1;
