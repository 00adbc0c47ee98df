//! Names for the options, so that a method can say which it reads, and a space which were tuned.

use super::Options;
use crate::space::format::Tag;
use crate::{Arithmetic, Method, Space};

macro_rules! settings {
    (
        switches { $($switch:ident: $switch_field:ident = $switch_name:literal,)* }
        numbers { $($number:ident: $field:ident = $name:literal,)* }
    ) => {
        /// A field of [`Options`], other than the method.
        // Spaces store the order: add new settings at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("[`Options::", stringify!($switch_field), "`].")] $switch,)*
            $(#[doc = concat!("[`Options::", stringify!($field), "`].")] $number,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$switch,)* $(Self::$number),*];

            /// The flag that changes it on the command line, without the dashes before it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$switch => $switch_name,)*
                    $(Self::$number => $name,)*
                }
            }

            fn differs(self, options: &Options, other: &Options) -> bool {
                // This stops compiling when a new field has no setting.
                let Options { method: _, $($switch_field,)* $($field),* } = options;
                match self {
                    $(Self::$switch => *$switch_field != other.$switch_field,)*
                    $(Self::$number => *$field != other.$field,)*
                }
            }
        }

        impl Options {
            /// Changes a setting that is a number. Any other stays as it is.
            pub fn set(&mut self, setting: Setting, value: f32) {
                match setting {
                    $(Setting::$number => self.$field = value as _,)*
                    _ => {}
                }
            }
        }
    };
}

settings! {
    switches {
        Center: center = "center",
        Spelling: spelling = "no-spelling",
        Cwi: cwi = "cwi",
        Arithmetic: arithmetic = "arithmetic",
    }
    numbers {
        Sample: sample = "sample",
        SelfThreshold: self_threshold = "self-threshold",
        CwiThreshold: cwi_threshold = "cwi-threshold",
        Alpha: alpha = "alpha",
        MinAlpha: min_alpha = "min-alpha",
        Beta: beta = "beta",
        Kappa: kappa = "kappa",
        Lambda: lambda = "lambda",
        Negatives: negatives = "negatives",
        Window: window = "window",
        WindowDecay: window_decay = "window-decay",
        N2vSample: n2v_sample = "n2v-sample",
        SampleDecay: sample_decay = "sample-decay",
        Epochs: epochs = "epochs",
    }
}

impl Setting {
    /// The section of a space that holds its tuned settings, each as a [`Setting::record`].
    pub const TUNED: Tag = *b"TUNE";

    /// The method's place in [`Method::ALL`], the setting's in [`Setting::ALL`], and the value.
    pub fn record(self, method: Method, value: f32) -> [u8; 6] {
        let [a, b, c, d] = value.to_le_bytes();
        [method as u8, self as u8, a, b, c, d]
    }
}

/// A set of settings, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Settings(u32);

impl Settings {
    pub const fn of(settings: &[Setting]) -> Self {
        Self(0).with(settings)
    }

    pub const fn with(self, settings: &[Setting]) -> Self {
        match settings {
            [] => self,
            [first, rest @ ..] => Self(self.0 | 1 << *first as u32).with(rest),
        }
    }

    pub const fn contains(self, setting: Setting) -> bool {
        self.0 & 1 << setting as u32 != 0
    }
}

impl Options {
    /// The settings that were tuned for `method` in `space`, and its paper's for the rest.
    pub fn tuned(space: &Space<'_>, method: Method) -> Self {
        let mut options = Self::new(method);
        let (records, _) = space.section(Setting::TUNED).unwrap_or_default().as_chunks::<6>();
        for &[_, setting, ref value @ ..] in records.iter().filter(|one| one[0] == method as u8) {
            if let Some(&setting) = Setting::ALL.get(usize::from(setting)) {
                options.set(setting, f32::from_le_bytes(*value));
            }
        }
        options
    }

    /// The settings that were changed from [`Options::new`]'s, but which the method does not read.
    pub fn unused(&self) -> impl Iterator<Item = Setting> + use<> {
        let options = *self;
        let mut usual = Self::new(self.method);
        // That asks for nothing in particular, and may be left from another method's settings.
        if options.arithmetic == Arithmetic::Quickest {
            usual.arithmetic = Arithmetic::Quickest;
        }
        Setting::ALL.iter().copied().filter(move |&setting| {
            setting.differs(&options, &usual) && !options.method.uses(setting)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changes_that_the_method_ignores_are_unused() {
        let mut options = Options::new(Method::Wug);
        assert_eq!(options.unused().next(), None);

        options.spelling = false;
        options.center = true;
        options.window = 2;
        assert!(options.unused().eq([Setting::Center, Setting::Window]));

        options.method = Method::N2v;
        assert!(options.unused().eq([Setting::Spelling]));
    }
}
