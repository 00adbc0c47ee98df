//! Flash, RAM and instructions, each printed and held to its budget.

use elf::ElfBytes;
use elf::abi::{PT_LOAD, SHF_ALLOC, SHF_WRITE};
use elf::endian::LittleEndian;
use wug::device::{Device, Instructions, Settings};
use wug::{Cwi, Method, Task};
use wug_core::{Random, TableKind};
use wug_firmware::protocol::{Request, WhenFull};

use super::Image;

const KIB: u64 = 1024;

/// One image's figures.
struct Report {
    name: &'static str,
    image: Image,
    device: Device,
    over: Vec<String>,
}

impl Report {
    fn of(name: &'static str) -> Option<Self> {
        let image = Image::named(name)?;
        let view = image.space.view();
        println!("{name}: {} words of {} dimensions", view.words(), view.dimensions());
        Some(Self { name, device: image.boot(), image, over: Vec::new() })
    }

    fn hold(&mut self, what: &str, found: f64, budget: f64) {
        let found = (found * 100.0).round() / 100.0;
        println!("{}: {what:46} {found:>9} (budget {budget})", self.name);
        if found > budget {
            self.over.push(what.into());
        }
    }

    /// The most that learning, and that a search, took over a few 20-word sentences.
    fn dearest(&mut self, settings: Settings) -> Instructions {
        let random = &mut Random::new(2);
        let mut most = Instructions { learning: 0, search: 0 };
        for _ in 0..10 {
            let text = self.image.sentence(random);
            let spent = self.device.learn("riverboatful", &[text], settings).unwrap().instructions;
            let Instructions { learning, search } = spent.unwrap();
            most = Instructions {
                learning: learning.max(most.learning),
                search: search.max(most.search),
            };
            self.device.forget("riverboatful").unwrap();
        }
        most
    }

    fn learning(&mut self, what: &str, settings: Settings, budget: u32) {
        let spent = self.dearest(settings).learning;
        assert!(spent > 10_000, "the counter is not running");
        self.hold(&format!("instructions, {what}"), spent.into(), budget.into());
    }

    fn nonce2vec(&mut self, exact: u32, fast: u32) {
        let settings =
            |cwi| Settings { method: Some(Method::N2vCwiAlpha), cwi, ..Settings::default() };
        self.learning("n2v-cwi-alpha, exact CWI", settings(Cwi::Exact), exact);
        self.learning("n2v-cwi-alpha, first-order CWI", settings(Cwi::Fast), fast);
    }

    fn wug(&mut self, context_only: u32, with_spelling: u32) {
        let settings = |spelling| Settings { spelling, ..Settings::default() };
        assert_eq!(self.device.info().unwrap().method, Method::Wug);
        self.learning("text to guesses, without spelling", settings(false), context_only);
        self.learning("text to guesses, with spelling", settings(true), with_spelling);
    }

    fn search(&mut self, budget: f64) {
        let settings =
            Settings { method: Some(Method::Bag), neighbours: 10, ..Settings::default() };
        let spent = self.dearest(settings).search;
        let view = self.image.space.view();
        let each = f64::from(spent) / (view.words() * view.dimensions()) as f64;
        self.hold("instructions an element, 10 neighbours", each, budget);
    }

    /// Goes down every path that may be the deepest, then adds up the memory.
    fn memory(mut self, code: u64, flash: u64, ram: u64) {
        self.fill_and_compact();
        let stack = u64::from(self.device.info().unwrap().peak_stack.unwrap());
        let bytes = std::fs::read(&self.image.elf).unwrap();
        let elf = ElfBytes::<LittleEndian>::minimal_parse(&bytes).unwrap();
        let segments = elf.segments().unwrap().iter().filter(|segment| segment.p_type == PT_LOAD);
        let loaded: u64 = segments.map(|segment| segment.p_filesz).sum();
        let (sections, names) = elf.section_headers_with_strtab().unwrap();
        let in_ram = u64::from(SHF_ALLOC | SHF_WRITE);
        // On RISC-V, a section spans all the room left for the stack.
        let statics = sections.unwrap().iter().filter(|section| {
            section.sh_flags & in_ram == in_ram
                && names.unwrap().get(section.sh_name as usize).unwrap() != ".stack"
        });
        let statics: u64 = statics.map(|section| section.sh_size).sum();
        let lexicon = self.image.flash().metadata().unwrap().len();

        let space = self.image.space.view().bytes().len() as u64;
        self.hold("flash bytes of code and constants", (loaded - space) as f64, code as f64);
        self.hold("flash bytes with space and lexicon", (loaded + lexicon) as f64, flash as f64);
        // A stack that overflowed would read as all the RAM, so some must be left.
        let what = format!("RAM bytes, {stack} of them stack");
        self.hold(&what, (statics + stack) as f64, (ram - 256) as f64);
        assert!(self.over.is_empty(), "{} is over budget: {:?}", self.name, self.over);
    }

    /// Goes down the paths of an image that has labels.
    fn teach_and_label(&mut self) {
        let device = &mut self.device;
        let file = self.image.folder.path().join("labels.tsv");
        for (task, text) in [
            (Task::Pick, "room\troom\nroom\tin the ___\n"),
            (Task::Match, "on\tput it on the [wall](place)\n"),
            (Task::Things, "place:den\tden\n"),
        ] {
            std::fs::write(&file, text).unwrap();
            super::add_labels(device, task, &file);
        }
        device.ask(&Request::WhenFull(WhenFull::DropLeastUseful)).unwrap();
        device.ask(&Request::Listen("The É of zorps and the zorping doors", false, 10)).unwrap();
        device.teach("zorp", wug_core::Correction::Not, "houses").unwrap();
        device.teach("dax", wug_core::Correction::Means, "the zorped doors").unwrap();
        device.teach("fep", wug_core::Correction::Not, "daxed").unwrap();
        device.ask(&Request::Listen("a zorp, a dax and a fep", false, 10)).unwrap();
        device.ask(&Request::Guess("zorping", 10)).unwrap();
        for word in ["zorp", "blick", "dax"] {
            device.pick(word, &["The ___ of daxes."], Default::default()).unwrap();
        }
        device.match_request("put the daxes on the zorps", None).unwrap();
        device
            .send_raw("teach zorp --not door\rlisten the zorps\rpick zorp a zorp\r".as_bytes())
            .unwrap();
        device.forget_sentence("zorp", "a zorp, a dax and a fep").unwrap();
        device.ask(&Request::WhenFull(WhenFull::Refuse)).unwrap();
        device.ask(&Request::ForgetAll).unwrap();
    }

    fn fill_and_compact(&mut self) {
        let device = &mut self.device;
        let settings = Settings { cwi: Cwi::Fast, ..Settings::default() };
        let capacity = device.info().unwrap().capacity;
        for number in (0..capacity).chain(0..capacity / 2) {
            let settings = Settings { neighbours: u8::from(number < 3), ..settings };
            device.learn(&format!("w{number}"), &["The W0 of ___ and w1."], settings).unwrap();
        }
        let refusal = device.learn("more", &["one more"], settings).unwrap_err().to_string();
        assert!(refusal.contains(&format!("full at {capacity} words")), "{refusal}");
        device.send_raw("learn w0 The É of w0 and w1\rnear w1\rinfo\rlist\r".as_bytes()).unwrap();
        device.forget_sentence("w0", "The É of w0 and w1").unwrap();
        let lexicon = device.pull().unwrap();
        assert_eq!(lexicon.entries().len(), usize::from(capacity));
    }
}

#[test]
fn each_chip_keeps_to_its_budgets_with_labels() {
    for (name, code, flash, ram) in [
        ("microbit-labels", 143, 256, 20),
        ("riscv-virt", 168, 1072, 48),
        ("mps2-an386", 134, 1024, 48),
    ] {
        let Some(mut report) = Report::of(name) else { return };
        if name == "mps2-an386" {
            report.wug(3_500_000, 3_850_000);
        }
        report.teach_and_label();
        report.memory(code * KIB, flash * KIB, ram * KIB);
    }
}

#[test]
fn the_cortex_m4f_keeps_to_its_budgets() {
    let Some(mut report) = Report::of("mps2-an386-learning") else { return };
    report.wug(3_500_000, 3_800_000);
    report.search(2.0);
    report.memory(67 * KIB, 1024 * KIB, 48 * KIB);
}

#[test]
fn the_cortex_m0_keeps_to_its_budgets() {
    let Some(mut report) = Report::of("microbit") else { return };
    report.wug(6_800_000, 7_200_000);
    report.search(19.0);
    report.memory(78 * KIB, 256 * KIB, 16 * KIB);
}

#[test]
fn the_cortex_m4f_keeps_to_its_budgets_with_nonce2vec() {
    let Some(mut report) = Report::of("mps2-an386-n2v") else { return };
    let view = report.image.space.view();
    assert!(view.words() >= 5000 && view.dimensions() >= 48);
    assert!(view.table(TableKind::CbowOutput).unwrap().rows() >= 2000);
    report.nonce2vec(5_000_000, 1_500_000);
    report.search(2.3);
    report.memory(65 * KIB, 1024 * KIB, 48 * KIB);
}

#[test]
fn the_cortex_m0_keeps_to_its_budgets_with_nonce2vec() {
    let Some(mut report) = Report::of("microbit-n2v") else { return };
    report.nonce2vec(71_000_000, 8_400_000);
    report.search(19.5);
    report.memory(76 * KIB, 256 * KIB, 16 * KIB);
}

#[test]
fn risc_v_keeps_to_its_budgets() {
    let Some(mut report) = Report::of("riscv-virt-both") else { return };
    report.wug(13_600_000, 14_200_000);
    report.nonce2vec(87_000_000, 9_800_000);
    report.search(9.6);
    report.memory(100 * KIB, 1024 * KIB, 48 * KIB);
}
