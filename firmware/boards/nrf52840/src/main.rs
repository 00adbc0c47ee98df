//! wug on the nRF52840 DK, at 115,200 baud on the debugger's serial port.
#![no_std]
#![no_main]

#[path = "../../copying.rs"]
mod copying;

use core::ops::Range;

use defmt_rtt as _;
use embassy_executor::Spawner;
use embassy_futures::block_on;
use embassy_nrf::buffered_uarte::{BufferedUarte, InterruptHandler};
use embassy_nrf::config::{Config, HfclkSource};
use embassy_nrf::nvmc::Nvmc;
use embassy_nrf::{bind_interrupts, pac, peripherals, uarte};
use embedded_io_async::Write;
use panic_probe as _;
use static_cell::ConstStaticCell;
use wug_firmware::{Memory, Method, Service};

/// The flash that `memory.x` leaves free.
const LEXICON: Range<u32> = (1024 - 128) * 1024..1024 * 1024;

static MEMORY: ConstStaticCell<Memory<2048, 256, 16384, 96, 160>> =
    ConstStaticCell::new(Memory::new());

bind_interrupts!(struct Interrupts {
    UARTE0 => InterruptHandler<peripherals::UARTE0>;
});

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let mut config = Config::default();
    // The internal oscillator can be off by more than a UART allows.
    config.hfclk_source = HfclkSource::ExternalXtal;
    // It about halves the current. The DK has its inductors: a board without them must leave it off.
    config.dcdc.reg1 = true;
    let chip = embassy_nrf::init(config);
    // Without the cache, each instruction fetch waits for the flash.
    pac::NVMC.icachecnf().write(|cache| cache.set_cacheen(true));
    let mut incoming = [0; 4096];
    let mut outgoing = [0; 256];
    let receive_pin = chip.P0_08;
    let send_pin = chip.P0_06;
    let mut uart = BufferedUarte::new(
        chip.UARTE0,
        chip.TIMER0,
        chip.PPI_CH0,
        chip.PPI_CH1,
        chip.PPI_GROUP0,
        receive_pin,
        send_pin,
        Interrupts,
        uarte::Config::default(),
        &mut incoming,
        &mut outgoing,
    );

    let space = wug_firmware::include_space!(env!("WUG_SPACE"));
    let mut service =
        defmt::unwrap!(Service::new(space, Nvmc::new(chip.NVMC), LEXICON, MEMORY.take()));
    if let Some(method) = option_env!("WUG_METHOD").and_then(Method::from_name) {
        service.device().set_default_method(method);
    }
    let mut bytes = [0; 64];
    loop {
        // A byte lost on the line shows as a damaged frame, which is refused.
        let length = uart.read(&mut bytes).await.unwrap_or(0);
        service.receive(&bytes[..length], &mut |answer| _ = block_on(uart.write_all(answer)));
    }
}
