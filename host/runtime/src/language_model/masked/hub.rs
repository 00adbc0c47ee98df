//! Finds a model's folder: as named, in Hugging Face's cache, or by downloading it.

use std::fmt::Display;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use super::config::{CONFIG, Config, TOKENISER, TOKENISER_SETTINGS, VOCABULARY, WEIGHTS};
use crate::error::require;
use crate::http::Client;
use crate::{Error, Result, files, progress};

const HUB: &str = "https://huggingface.co";

/// For one connection. A slow line takes several for the weights.
const TIMEOUT: Duration = Duration::from_secs(900);

pub(super) fn folder(model: &Path) -> Result<PathBuf> {
    if model.is_dir() {
        return Ok(model.into());
    }
    let Some(name) = model.to_str().filter(|name| is_hub_name(name) && !model.exists()) else {
        let cause = "this is neither a model's folder nor a Hugging Face name, such as \
                     distilbert/distilbert-base-uncased";
        return Err(Error::content(model, cause));
    };
    let caches = setting("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = caches.or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = setting("HF_HOME").map(PathBuf::from).or(caches.map(|all| all.join("huggingface")));
    let home = home.ok_or(Error::request("there is no home folder for models: set HF_HOME"))?;

    let flat_name = name.replace('/', "--");
    let cache = setting("HF_HUB_CACHE").map_or(home.join("hub"), PathBuf::from);
    if let Some(snapshot) = snapshot(&cache.join(format!("models--{flat_name}"))) {
        return Ok(snapshot);
    }
    let folder = home.join("wug").join(flat_name);
    if !folder.join(WEIGHTS).is_file() {
        download(name, &folder)?;
    }
    Ok(folder)
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_part)
}

/// The main branch of a model that Hugging Face's own tools have downloaded, if it is whole.
fn snapshot(repository: &Path) -> Option<PathBuf> {
    let commit = fs::read_to_string(repository.join("refs/main")).ok()?;
    let folder = repository.join("snapshots").join(commit.trim());
    let has = |file| folder.join(file).is_file();
    let has_tokeniser = has(TOKENISER) || (has(VOCABULARY) && has(TOKENISER_SETTINGS));
    (has(CONFIG) && has(WEIGHTS) && has_tokeniser).then_some(folder)
}

fn download(name: &str, folder: &Path) -> Result<()> {
    let offline = setting("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    require!(
        !["1", "true", "yes", "on"].contains(&offline.as_str()),
        Download,
        "{name} is not a folder and has not been downloaded, and HF_HUB_OFFLINE is set"
    );
    let hub = setting("HF_ENDPOINT").unwrap_or(HUB.into());
    let mut client = Client::new(&hub, TIMEOUT)?;
    client.token = setting("HF_TOKEN").map(|token| token.trim().into());
    // False for a file that is not there, and is not needed.
    let fetch = |file: &str, is_needed: bool| {
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        let failure = |cause: &dyn Display| {
            Error::Download(format!(
                "{name} is not a folder, and {url} could not be downloaded ({cause}): check the \
                 name and HF_TOKEN, or give a folder that holds {CONFIG}, {TOKENISER} and {WEIGHTS}"
            ))
        };
        let body = match client.get(&url) {
            Err(fault) if fault.kind() == NotFound && !is_needed => return Ok(false),
            reply => reply.map_err(|cause| failure(&cause))?,
        };
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let mut bytes = progress::bar("downloading", body.length().unwrap_or(0)).wrap_read(body);
        let saved = files::replace(&folder.join(file), |to| io::copy(&mut bytes, to).map(drop));
        saved.map(|()| true).map_err(|cause| failure(&cause))
    };

    fetch(CONFIG, true)?;
    // Before hundreds of megabytes of a model that cannot be run.
    Config::read(folder)?;
    let has_vocabulary = fetch(VOCABULARY, false)?;
    if !has_vocabulary || !fetch(TOKENISER_SETTINGS, false)? {
        fetch(TOKENISER, !has_vocabulary)?;
    }
    // The weights come last, so that a folder that has them is whole.
    fetch(WEIGHTS, true).map(drop)
}
