/* Starts QEMU's Cortex-M4F board. newlib's own start-up does the rest, and prints by semihosting. */
#include <stdint.h>

extern void _start(void);
extern char __stack[];

static void reset(void) {
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* Turns the FPU on. */
    __asm volatile("dsb; isb");
    _start();
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {__stack, reset};
