//! Gives each text the ensemble that is to read it.

use std::{
    collections::BTreeMap,
    panic,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use virgule_core::error::{Error, Result};
use virgule_spec::EnsembleSpec;
use virgule_text::{Language, MarkSet};

use crate::punctuate::{options::Options, voters::Voters};
use crate::{BUILT_INS, built_in};

/// Which of a language's built-in ensembles reads it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// `en` for English, and `multilingual` for any other language.
    #[default]
    Standard,
    /// `en-best` and `multilingual-best`, which are more accurate, larger and slower.
    Best,
}

impl Quality {
    /// The name of the built-in for `language`, which is English if it is `None`.
    pub(crate) fn built_in(self, language: Option<&Language>) -> String {
        let standard = built_in::for_language(language.map(Language::code));
        match self {
            Self::Standard => standard.into(),
            Self::Best => format!("{standard}-best"),
        }
    }
}

/// A loaded ensemble.
pub(crate) struct Route {
    pub voters: Arc<dyn Voters>,
    pub trained: Vec<Language>,
    /// Its name, if the router chose it.
    pub built_in: Option<String>,
}

impl Route {
    fn new(voters: Arc<dyn Voters>, built_in: Option<String>) -> Arc<Self> {
        let trained = voters.languages().iter().map(|name| Language::new(name)).collect();
        Arc::new(Self { voters, trained, built_in })
    }
}

/// Loads a built-in by its name, for the call that has these options.
type Loader = Box<dyn Fn(&str, &Options) -> Result<Arc<dyn Voters>> + Send + Sync>;

pub(crate) struct Router {
    /// Every built-in has the same marks.
    pub marks: MarkSet,
    /// The members of the fixed ensemble, or else of the English one.
    pub members: Vec<String>,
    routes: Routes,
}

enum Routes {
    Fixed(Arc<Route>),
    ByLanguage {
        quality: Quality,
        load: Loader,
        loaded: BTreeMap<String, Mutex<Option<Arc<Route>>>>,
    },
}

impl Router {
    /// Gives every text to `voters`.
    pub(crate) fn fixed(voters: Arc<dyn Voters>) -> Self {
        Self {
            marks: voters.marks().clone(),
            members: voters.names(),
            routes: Routes::Fixed(Route::new(voters, None)),
        }
    }

    /// Gives each text to the built-in for its language, which is loaded when it is first needed.
    pub(crate) fn by_language(quality: Quality, load: Loader) -> Result<Self> {
        let english = EnsembleSpec::load(Path::new(&quality.built_in(None)), BUILT_INS)?;
        let names = BUILT_INS.names().into_iter();
        let loaded = names.map(|name| (name.into(), Mutex::default())).collect();
        Ok(Self {
            marks: english.marks,
            members: english.members.into_iter().map(|member| member.name).collect(),
            routes: Routes::ByLanguage { quality, load, loaded },
        })
    }

    /// The route of every text, if the language makes no difference to it.
    pub(crate) fn fixed_route(&self) -> Option<&Route> {
        match &self.routes {
            Routes::Fixed(route) => Some(route),
            Routes::ByLanguage { .. } => None,
        }
    }

    /// The ensemble for `language`. No other stands in for one that does not load, and the next
    /// call tries it again.
    pub(crate) fn route(
        &self,
        language: Option<&Language>,
        options: &Options,
    ) -> Result<Arc<Route>> {
        match &self.routes {
            Routes::Fixed(route) => Ok(route.clone()),
            Routes::ByLanguage { quality, load, loaded } => {
                let name = quality.built_in(language);
                let mut slot = loaded[&name].lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(route) = &*slot {
                    return Ok(route.clone());
                }
                let voters = on_a_new_pool(|| load(&name, options))?;
                assert_eq!(voters.marks(), &self.marks, "the built-ins have the same marks");
                Ok(slot.insert(Route::new(voters, Some(name))).clone())
            }
        }
    }
}

/// A rayon thread that waits for parallel work runs other calls meanwhile, and one of those could
/// ask for a lock that the thread holds. This runs `work` while the calling thread only waits.
fn on_a_new_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = builder.build().map_err(Error::other)?;
    let joined = thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    joined.unwrap_or_else(|cause| panic::resume_unwind(cause))
}
