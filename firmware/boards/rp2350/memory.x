/* src/main.rs keeps the lexicon in the last 256 KiB of the flash. */
MEMORY {
  FLASH : ORIGIN = 0x10000000, LENGTH = 4096K - 256K
  RAM   : ORIGIN = 0x20000000, LENGTH = 512K
}

/* The boot ROM looks for the image's definition in the first 4 KiB. */
SECTIONS {
  .start_block : ALIGN(4) { KEEP(*(.start_block)); } > FLASH
} INSERT AFTER .vector_table;
_stext = ALIGN(ADDR(.start_block) + SIZEOF(.start_block), 8);
