//! Where an application's labels are kept.

/// One example of a label.
#[derive(Clone, Copy, Debug)]
pub struct Example<'e> {
    /// The label's number.
    pub label: u16,
    /// As it was written. It is empty if it was not kept, or not asked for.
    pub text: &'e str,
    /// What the space made of it.
    pub record: &'e [u8],
}

/// One task's labels, numbered from zero: in a host's memory, a space, or a chip's flash.
///
/// No visitor uses the store or the lexicon, so the two may share a buffer.
pub trait LabelStore {
    /// Passes each example to `visit`, in the same order each time. Its text need only be there
    /// `with_text`.
    fn examples(&self, with_text: bool, visit: &mut dyn FnMut(Example<'_>));

    /// Passes the name of a label to `take`.
    fn name(&self, label: u16, take: &mut dyn FnMut(&str));

    /// Passes `visit` each thing's `slot:value`, and a wording of it.
    fn things(&self, visit: &mut dyn FnMut(&str, &str));
}
