//! Finds a model's folder: as named, in Hugging Face's cache, or by downloading it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use ureq::Proxy;
use ureq::tls::RootCerts;

use crate::error::require;
use crate::{Error, Result, files, http, progress};

pub(super) const CONFIG: &str = "config.json";
pub(super) const VOCABULARY: &str = "vocab.txt";
/// The only file that a folder may lack.
pub(super) const TOKENISER: &str = "tokenizer_config.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

/// The weights come last, so that a folder that has them is whole.
const FILES: [&str; 4] = [CONFIG, VOCABULARY, TOKENISER, WEIGHTS];

const HUB: &str = "https://huggingface.co";

/// For one file, over a slow line.
const TIMEOUT: Duration = Duration::from_secs(3600);

pub(super) fn folder(model: &Path) -> Result<PathBuf> {
    if model.is_dir() {
        return Ok(model.into());
    }
    let name = model.to_str().filter(|name| is_hub_name(name) && !model.exists());
    let name = name.ok_or_else(|| {
        let cause = "this is neither a model's folder nor a Hugging Face name, such as \
                     distilbert/distilbert-base-uncased";
        Error::content(model, cause)
    })?;
    let home = home()?;
    let flat_name = name.replace('/', "--");
    let cache = env::var_os("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
    if let Some(snapshot) = snapshot(&cache.join(format!("models--{flat_name}"))) {
        return Ok(snapshot);
    }
    let folder = home.join("wug").join(flat_name);
    if !folder.join(WEIGHTS).is_file() {
        let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        require!(
            !["1", "true", "yes", "on"].contains(&offline.as_str()),
            Download,
            "{name} is not a folder and has not been downloaded, and HF_HUB_OFFLINE is set"
        );
        download(&env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.into()), name, &folder)?;
    }
    Ok(folder)
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_part)
}

/// Where Hugging Face's own tools keep their files.
fn home() -> Result<PathBuf> {
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
    let home =
        env::var_os("HF_HOME").map(PathBuf::from).or(caches.map(|all| all.join("huggingface")));
    home.ok_or_else(|| Error::request("there is no home folder to keep models in: set HF_HOME"))
}

/// The main branch of a model that those tools have downloaded.
fn snapshot(repository: &Path) -> Option<PathBuf> {
    let commit = fs::read_to_string(repository.join("refs/main")).ok()?;
    let folder = repository.join("snapshots").join(commit.trim());
    FILES.iter().all(|file| folder.join(file).is_file()).then_some(folder)
}

fn download(hub: &str, name: &str, folder: &Path) -> Result<()> {
    let agent = http::agent(Proxy::try_from_env(), RootCerts::PlatformVerifier, TIMEOUT);
    for file in FILES {
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        let failed = |cause: &dyn std::fmt::Display| {
            Error::Download(format!(
                "{name} is not a folder, and {url} could not be downloaded ({cause}): check the \
                 name, or give a folder that holds {}",
                FILES.join(", ")
            ))
        };
        let body = match agent.get(&url).call() {
            Err(ureq::Error::StatusCode(404)) if file == TOKENISER => continue,
            reply => reply.map_err(|cause| failed(&cause))?.into_body(),
        };
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let bar = progress::bar("downloading", body.content_length().unwrap_or(0));
        let mut bytes = bar.wrap_read(body.into_reader());
        files::replace(&folder.join(file), |to| io::copy(&mut bytes, to).map(drop))
            .map_err(|cause| failed(&cause))?;
        if file == CONFIG {
            // Before hundreds of megabytes of a model that cannot be run.
            super::Config::read(folder)?;
        }
    }
    Ok(())
}
