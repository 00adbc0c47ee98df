//! The header of an item in the log: the CRC of its bytes, their length, and the CRC of that.

use crc::{Algorithm, CRC_32_ISCSI, Crc, NoTable};

const LENGTH_CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&Algorithm {
    width: 16,
    poly: 0x7458,
    init: 0xFFFF,
    xorout: 0xFFFF,
    ..CRC_32_ISCSI
});

const BYTES_CRC: Crc<u32, NoTable> =
    Crc::<u32, NoTable>::new(&Algorithm { init: 0x7777_7777, ..CRC_32_ISCSI });

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Header {
    crc: u32,
    pub length: u16,
}

impl Header {
    pub const BYTES: usize = 8;

    pub fn of(bytes: &[u8]) -> Self {
        // A first byte that is neither erased nor cleared shows that writing has begun.
        let crc = BYTES_CRC.checksum(bytes);
        let crc = if matches!(crc as u8, 0 | 0xFF) { crc ^ 1 } else { crc };
        Self { crc, length: bytes.len() as u16 }
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let check = LENGTH_CRC.checksum(&self.length.to_le_bytes()).min(0xFFFE);
        bytemuck::cast([self.crc, u32::from(self.length) | check << 16])
    }

    /// The header in `bytes`, unless its length fails its check.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Option<Self> {
        let [crc, length]: [u32; 2] = bytemuck::cast(bytes);
        Some(Self { crc, length: length as u16 }).filter(|header| header.to_bytes() == bytes)
    }
}
