/// The instruction set that every CPU of this target has.
pub type Baseline = super::Portable;
