//! What can be known of a model without its base's weights.

use std::path::PathBuf;

use serde::Deserialize;

use super::{
    Blueprint, Description, Shelf, Training,
    description::{DESCRIPTION_FILE, WEIGHTS_FILE},
    hub::Snapshot,
};
use crate::{
    error::Result,
    spec::{Base, Derivation, MemberSpec, WindowSize, WindowSpec},
};

/// Where a converted member's config records what transformers has no key for.
pub(super) const CONFIG_KEY: &str = "virgule";

/// The window of a classifier that does not say what it was trained at.
const FOREIGN_LENGTH: usize = 512;

pub(crate) struct Identity {
    /// With any hub revision pinned.
    pub place: Base,
    /// Tells this model from all others.
    pub digest: String,
    /// Its own config or, for a checkpoint of ours, its base's.
    pub blueprint: Blueprint,
    /// For a checkpoint of ours.
    pub training: Option<Training>,
}

impl Identity {
    /// Of a transformers model, or of a checkpoint of ours.
    pub(crate) fn of(place: &Base) -> Result<Self> {
        let Some((place, folder)) = find_ours(place)? else {
            let blueprint = Blueprint::open(place)?;
            let (place, digest) = (blueprint.base.clone(), blueprint.revision()?);
            return Ok(Self { place, digest, blueprint, training: None });
        };
        let description = Description::read(&folder)?;
        description.check_weights(&folder)?;
        let blueprint = Blueprint::open(&description.base(&folder).0)?;
        Ok(Self {
            place,
            digest: description.digest().into(),
            blueprint,
            training: Some(description.training),
        })
    }

    /// Of `member`'s checkpoint at `place`, which must suit its keys.
    pub(crate) fn of_member(member: &MemberSpec, place: &Base) -> Result<Self> {
        let model = Self::of(place)?;
        member.check_merging(model.training.as_ref().map(|ours| &ours.recipe))?;
        Ok(model)
    }

    /// Fetches its base's files, and refuses them unless they load.
    pub(crate) fn check_files(&self, derivation: Derivation) -> Result<()> {
        Shelf::default().open_for(&self.blueprint.base, derivation).map(drop)
    }

    /// The windows that it predicts in, unless they are too long for it.
    pub(crate) fn window(&self, spec: WindowSpec) -> Result<WindowSize> {
        let size = spec.size(self.trained_length())?;
        self.blueprint.architecture.derive(self.derivation())?.check_length(size.length)?;
        Ok(size)
    }

    pub(crate) fn derivation(&self) -> Derivation {
        self.training.as_ref().map(|training| training.derivation).unwrap_or_default()
    }

    pub(crate) fn trained_length(&self) -> usize {
        self.training
            .as_ref()
            .map_or_else(|| self.blueprint.trained_length(), |training| training.recipe.length)
    }
}

impl Blueprint {
    /// The length that a classifier was trained at, as far as its config tells.
    pub(super) fn trained_length(&self) -> usize {
        let usual = FOREIGN_LENGTH.min(self.architecture.longest_window().unwrap_or(usize::MAX));
        usize::deserialize(&self.config[CONFIG_KEY]["length"]).unwrap_or(usual)
    }
}

/// If `place` holds a checkpoint of ours: the place, pinned, and the folder with its files.
pub(super) fn find_ours(place: &Base) -> Result<Option<(Base, PathBuf)>> {
    if let Base::BuiltIn { built_in } = place {
        return Ok(Some((place.clone(), built_in.into())));
    }
    let snapshot = Snapshot::open(place)?;
    if snapshot.cached("config.json").is_some() {
        return Ok(None);
    }
    let Some(mut folder) = snapshot.find(DESCRIPTION_FILE)? else { return Ok(None) };
    snapshot.find(WEIGHTS_FILE)?;
    folder.pop();
    Ok(Some((place.pinned(snapshot.revision()), folder)))
}
