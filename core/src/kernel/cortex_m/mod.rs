//! Kernels in assembly for a Cortex-M with the DSP extension and an FPU: the M4F, M7, M33 and up.

pub(super) mod exp;
pub(super) mod float;
#[cfg(helium)]
mod helium;
mod integer;
#[cfg(all(not(helium), feature = "nonce2vec"))]
pub(super) mod queries;
