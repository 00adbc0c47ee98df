//! A firmware image running in QEMU, with its serial port on QEMU's standard input and output.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use elf::ElfBytes;
use elf::endian::LittleEndian;

use super::link::Line;
use crate::{Error, Result};

/// The symbol by which an image names its machine, and the command that starts that.
const MACHINES: [(&str, &str); 3] = [
    ("wug_qemu_mps2_an386", "qemu-system-arm -M mps2-an386"),
    // The chip's larger variant, of whose RAM the usual image takes only the first half.
    ("wug_qemu_microbit", "qemu-system-arm -M microbit -global nrf51-soc.sram-size=32768"),
    ("wug_qemu_virt", "qemu-system-riscv32 -M virt -bios none"),
];

/// One instruction takes one emulated nanosecond, so the board's timers count instructions.
const SETTINGS: &str = "-display none -monitor none -nic none -icount shift=0";

/// The command that runs `image` with its flash in the file `flash`. It lacks only `-serial`.
pub fn qemu_command(image: &Path, flash: &Path) -> Result<Command> {
    let mut words = machine_of(image)?.split(' ').chain(SETTINGS.split(' '));
    let absolute = |path| std::path::absolute(path).map_err(Error::io(path));
    let image = absolute(image)?;
    let flash = absolute(flash)?;
    // It will hold its users' text.
    let mut private = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
    private.append(true).create(true).open(&flash).map_err(Error::io(&flash))?;
    // The board has room for a file's name but not for a path, so QEMU runs in the file's folder.
    let named = flash.parent().zip(flash.file_name().and_then(|name| name.to_str()));
    let (folder, name) = named.ok_or_else(|| Error::content(&flash, "not a UTF-8 file name"))?;
    let semihosting = format!("enable=on,target=native,arg=flash={}", name.replace(',', ",,"));
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).args(["-semihosting-config", &semihosting]);
    command.arg("-kernel").arg(image).current_dir(folder);
    Ok(command)
}

fn machine_of(image: &Path) -> Result<&'static str> {
    let bytes = fs::read(image).map_err(Error::io(image))?;
    let elf = ElfBytes::<LittleEndian>::minimal_parse(&bytes).ok();
    let machine = elf.and_then(|elf| elf.symbol_table().ok()?).and_then(|(symbols, names)| {
        let mut names = symbols.iter().filter_map(|symbol| names.get(symbol.st_name as usize).ok());
        names.find_map(|name| MACHINES.into_iter().find(|machine| machine.0 == name))
    });
    machine.map(|(_, command)| command).ok_or_else(|| {
        Error::content(image, "not an ELF image for an emulated board: `firmware/build` makes one")
    })
}

pub(super) struct Qemu {
    child: Child,
    input: ChildStdin,
    output: mpsc::Receiver<Vec<u8>>,
    /// Held so that two emulators never write one flash.
    _lock: File,
}

impl Qemu {
    pub fn start(image: &Path, flash: &Path) -> Result<Self> {
        let mut command = qemu_command(image, flash)?;
        let mut lock_path = OsString::from(flash);
        lock_path.push(".lock");
        let lock = File::options().write(true).create(true).truncate(false).open(lock_path);
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(Error::io(flash))?;

        command.args(["-serial", "stdio"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|fault| {
            let program = Path::new(command.get_program());
            match fault.kind() {
                ErrorKind::NotFound => Error::content(program, "not on the PATH: install QEMU"),
                _ => Error::io(program)(fault),
            }
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, mut stdout) = pipes.ok_or_else(|| Error::request("QEMU has no pipes"))?;
        // A pipe cannot be read with a time limit, but a channel can.
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = [0; 512];
            while let Ok(length @ 1..) = stdout.read(&mut bytes)
                && sender.send(bytes[..length].to_vec()).is_ok()
            {}
        });
        Ok(Self { child, input, output, _lock: lock })
    }

    /// QEMU's last words, once it has closed its pipes.
    fn ending(&mut self) -> io::Error {
        let said = self.child.stderr.take().and_then(|stderr| io::read_to_string(stderr).ok());
        let said = said.unwrap_or_default();
        let last = said.lines().rfind(|line| !line.contains("warning:") && !line.is_empty());
        io::Error::other(format!("QEMU ended: {}", last.unwrap_or("it gave no cause")))
    }
}

impl Line for Qemu {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.input.write_all(bytes).map_err(|_| self.ending())
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Vec<u8>> {
        self.output.recv_timeout(patience).map_err(|fault| match fault {
            RecvTimeoutError::Timeout => ErrorKind::TimedOut.into(),
            RecvTimeoutError::Disconnected => self.ending(),
        })
    }
}

impl Drop for Qemu {
    /// Pulls the plug: whatever the device has acknowledged is already in its flash.
    fn drop(&mut self) {
        // Either fails only if QEMU has already ended.
        let _ = (self.child.kill(), self.child.wait());
    }
}
