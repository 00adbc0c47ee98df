//! wug on QEMU's 32-bit RISC-V `virt`, built without floating-point instructions.
#![no_std]
#![no_main]

use riscv::register::{mie, minstret};
use static_cell::ConstStaticCell;
use wug_emulated::{FileFlash, LargeMemory, Wiring, registers};

const UART_INTERRUPT: usize = 10;

// SAFETY: these are the registers of the 16550 UART and the interrupt controller.
registers!(unsafe {
    UART_DATA: u8 = 0x1000_0000;
    UART_INTERRUPTS: u8 = 0x1000_0001;
    UART_STATUS: u8 = 0x1000_0005;
    PLIC_UART_PRIORITY: u32 = 0x0C00_0000 + 4 * UART_INTERRUPT;
    PLIC_ENABLE: u32 = 0x0C00_2000;
    PLIC_CLAIM: u32 = 0x0C20_0004;
});

const RECEIVED: u8 = 1 << 0;
const READY_TO_SEND: u8 = 1 << 5;

static MEMORY: ConstStaticCell<LargeMemory> = ConstStaticCell::new(LargeMemory::new());

struct Board;

impl Wiring for Board {
    fn read() -> u8 {
        while UART_STATUS.get() & RECEIVED == 0 {
            riscv::asm::wfi();
            PLIC_CLAIM.set(PLIC_CLAIM.get());
        }
        UART_DATA.get()
    }

    fn write(byte: u8) {
        while UART_STATUS.get() & READY_TO_SEND == 0 {}
        UART_DATA.set(byte);
    }

    fn instructions() -> u32 {
        minstret::read() as u32
    }
}

#[riscv_rt::entry]
fn main() -> ! {
    PLIC_UART_PRIORITY.set(1);
    PLIC_ENABLE.set(1 << UART_INTERRUPT);
    // SAFETY: interrupts stay off as a whole, so this one only ends a sleep.
    unsafe { mie::set_mext() };
    UART_INTERRUPTS.set(RECEIVED);

    let space = wug_firmware::include_space!(env!("WUG_SPACE"));
    wug_emulated::serve(Board, space, FileFlash::<4096>::open(), MEMORY.take())
}
