/* src/main.rs keeps the lexicon in the last 128 KiB of the flash. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 1024K - 128K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}
