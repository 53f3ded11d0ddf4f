//! Where the work runs, and at what precision.

use std::{fmt, str::FromStr};

use burn_tensor::{FloatDType, Int, Tensor, TensorData};
use virgule_core::{
    error::{Error, Reason, Result},
    message::{Message, Setting},
    monitor::Monitor,
    refuse,
};
use virgule_kernels::{F32MatMul, Int8MatMul, MatMul};

use super::{Matrix, backend};

const MAX_GPUS: usize = 64;

/// Where models run. Parsed from `auto`, `cpu`, `cuda`, `cuda:1`, `wgpu`, `tch` or `tch-cuda:1`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU that a compiled-in backend finds, else the CPU.
    #[default]
    Auto,
    /// The CPU, with Virgule's own tuned kernels.
    Cpu,
    /// An NVIDIA GPU by its index. Needs the `cuda` feature.
    Cuda(usize),
    /// The best Vulkan, Metal or DirectX adapter. Needs the `wgpu` feature.
    Wgpu,
    /// libtorch on the CPU. Needs the `tch` feature.
    Tch,
    /// libtorch on an NVIDIA GPU by its index. Needs the `tch` feature.
    TchCuda(usize),
}

/// The number type of the large matrix products. All else stays in f32.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Full precision, on every device.
    #[default]
    F32,
    /// For prediction on the `cpu` device. Training is not affected.
    Int8,
    /// Mixed precision, on the other devices.
    Bf16,
    /// Mixed precision with loss scaling, on the other devices.
    F16,
}

/// An opened device.
#[derive(Debug, Clone)]
pub struct Compute {
    pub device: Device,
    pub precision: Precision,
    /// Whether the user chose the precision explicitly, in which case no spec overrides it.
    is_chosen: bool,
    backend: burn_tensor::Device,
    /// Whether operations use the tuned CPU kernels.
    tuned: bool,
}

impl Compute {
    /// Opens `device`. Without a `precision`, it computes in f32 unless an ensemble asks for int8.
    /// The `monitor` hears why `auto` passes over a backend that is compiled in.
    pub fn open(device: Device, precision: Option<Precision>, monitor: &Monitor) -> Result<Self> {
        let open = |candidate| {
            let backend = backend::open(candidate, candidate == device)?;
            let compute = Self { backend, ..Self::unopened(candidate, None) };
            match precision {
                Some(precision) => compute.at(precision),
                None => Ok(compute),
            }
        };
        if device != Device::Auto {
            return open(device);
        }
        for gpu in Device::gpus_to_try(precision) {
            match open(gpu) {
                Ok(compute) => return Ok(compute),
                Err(error) => monitor
                    .note(Message::from("warning: skipping a device: ").then(error.message())),
            }
        }
        open(Device::Cpu)
    }

    /// Like [`Self::open`], for a check of the device. If `auto` tries a GPU, it must find one that
    /// works, or else a broken one would pass as the CPU.
    pub fn open_for_check(
        device: Device,
        precision: Option<Precision>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let compute = Self::open(device, precision, monitor)?;
        let has_tried_gpu = device == Device::Auto && !Device::gpus_to_try(precision).is_empty();
        if has_tried_gpu && !compute.is_gpu() {
            let error = Error::input("no GPU can be used; name the device to check");
            return Err(error.because(Reason::Device).hint(Setting::Device.to("cpu")));
        }
        Ok(compute)
    }

    /// Returns this device at a chosen precision, if it has that.
    pub fn at(&self, precision: Precision) -> Result<Self> {
        let compute = Self { precision, is_chosen: true, ..self.clone() };
        let device = self.device;
        let (problem, instead) = match (precision, compute.half()) {
            (Precision::Int8, _) if !compute.tuned => (
                format!("int8 runs only on the cpu device; on {device} use bf16, f16 or f32"),
                "f32",
            ),
            (_, Some(_)) if compute.tuned => (
                format!("the cpu device has no {precision}; use f32, or int8 to predict faster"),
                "int8",
            ),
            (_, Some(half)) if !compute.backend.supports_dtype(half) => {
                (format!("this {device} device has no {precision}; use f32"), "f32")
            }
            _ => return Ok(compute),
        };
        Err(Error::input(problem).because(Reason::Device).hint(Setting::Precision.to(instead)))
    }

    /// This device at the precision that was chosen, or else at each one that it has.
    pub fn precisions(&self) -> Vec<Self> {
        if self.is_chosen {
            return vec![self.clone()];
        }
        Precision::ALL.into_iter().filter_map(|precision| self.at(precision).ok()).collect()
    }

    /// Describes a device without opening it, so this machine need not have it. The result is for
    /// planning only, not for computation.
    pub fn unopened(device: Device, precision: Option<Precision>) -> Self {
        Self {
            device,
            precision: precision.unwrap_or_default(),
            is_chosen: precision.is_some(),
            backend: burn_tensor::Device::flex(),
            tuned: device == Device::Cpu,
        }
    }

    /// Like [`Self::open`], but `auto` opens every GPU of the first kind that it finds.
    pub fn open_all(
        device: Device,
        precision: Option<Precision>,
        monitor: &Monitor,
    ) -> Result<Vec<Self>> {
        let first = Self::open(device, precision, monitor)?;
        let numbered = match first.device {
            Device::Cuda(_) if device == Device::Auto => Device::Cuda,
            Device::TchCuda(_) if device == Device::Auto => Device::TchCuda,
            _ => return Ok(vec![first]),
        };
        let others =
            (1..MAX_GPUS).map_while(|index| Self::open(numbered(index), precision, monitor).ok());
        Ok([first].into_iter().chain(others).collect())
    }

    pub fn chosen_precision(&self) -> Option<Precision> {
        self.is_chosen.then_some(self.precision)
    }

    /// The tuned CPU path in f32.
    pub fn cpu() -> Self {
        Self::unopened(Device::Cpu, Some(Precision::F32))
    }

    /// Plain burn operations in f32 on the CPU, which every other path is checked against.
    pub fn plain_cpu() -> Self {
        Self { tuned: false, ..Self::cpu() }
    }

    /// The device that a target such as `make test-tch` names, or else [`Self::plain_cpu`].
    #[cfg(test)]
    pub fn plain() -> Self {
        match std::env::var("VIRGULE_TEST_DEVICE") {
            Ok(device) => Self::open(device.parse().unwrap(), None, &Monitor::default()).unwrap(),
            Err(_) => Self::plain_cpu(),
        }
    }

    /// Whether the tuned CPU kernels are used, in which case batches are best run in parallel on
    /// the host's threads.
    pub fn is_tuned(&self) -> bool {
        self.tuned
    }

    /// The matrix product of the tuned path, or `None` on any other.
    pub(super) fn cpu_matmul(&self) -> Option<&'static dyn MatMul> {
        self.tuned.then_some(match self.precision {
            Precision::Int8 => &Int8MatMul,
            Precision::F32 | Precision::Bf16 | Precision::F16 => &F32MatMul,
        })
    }

    /// Runs a long chain of operations. Each tuned kernel forks and joins, which costs far less
    /// from inside rayon's pool. Other backends keep their queue of work on the calling thread.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        if self.tuned { rayon::scope(|_| work()) } else { work() }
    }

    pub fn is_gpu(&self) -> bool {
        !matches!(self.device, Device::Cpu | Device::Tch) && !backend::is_software(&self.backend)
    }

    /// Whether libtorch's fused operations are used.
    pub fn is_libtorch(&self) -> bool {
        matches!(self.device, Device::Tch | Device::TchCuda(_))
    }

    /// Returns this device set up for training. On the CPU, the recipe alone decides on `int8`.
    pub fn for_training(&self, int8: bool) -> Self {
        let precision = match (self.tuned, int8) {
            (true, true) => Precision::Int8,
            (true, false) => Precision::F32,
            (false, _) => self.precision,
        };
        Self { precision, is_chosen: true, ..self.clone() }
    }

    /// Returns this device set up for prediction. An ensemble's request for `int8` applies on the
    /// CPU, unless the user chose a precision.
    pub fn for_prediction(&self, int8: bool) -> Self {
        let applies = int8 && self.tuned && !self.is_chosen;
        Self { precision: if applies { Precision::Int8 } else { self.precision }, ..self.clone() }
    }

    pub fn matrix(&self, values: Vec<f32>, shape: [usize; 2]) -> Matrix {
        Tensor::from_data(TensorData::new(values, shape), &self.backend)
    }

    pub(super) fn integers<const D: usize>(
        &self,
        values: impl IntoIterator<Item = usize>,
        shape: [usize; D],
    ) -> Tensor<D, Int> {
        let values: Vec<_> = values.into_iter().map(|value| value as i32).collect();
        Tensor::from_data(TensorData::new(values, shape), &self.backend)
    }

    /// The plain matrix product, in mixed precision if that was asked for.
    pub(super) fn matmul<const D: usize>(&self, a: Tensor<D>, b: Tensor<D>) -> Tensor<D> {
        match self.half() {
            Some(half) => a.cast(half).matmul(b.cast(half)).cast(FloatDType::F32),
            None => a.matmul(b),
        }
    }

    pub(super) fn half(&self) -> Option<FloatDType> {
        match self.precision {
            Precision::Bf16 => Some(FloatDType::BF16),
            Precision::F16 => Some(FloatDType::F16),
            Precision::F32 | Precision::Int8 => None,
        }
    }
}

impl Device {
    /// The first GPU of each backend that is compiled in, in the order in which `auto` tries them.
    fn built_gpus() -> impl Iterator<Item = Self> {
        let all = [
            (cfg!(feature = "cuda"), Self::Cuda(0)),
            (cfg!(feature = "tch"), Self::TchCuda(0)),
            (cfg!(feature = "wgpu"), Self::Wgpu),
        ];
        all.into_iter().filter_map(|(is_built, gpu)| is_built.then_some(gpu))
    }

    /// The GPUs that `auto` tries before the CPU, which alone has int8.
    fn gpus_to_try(precision: Option<Precision>) -> Vec<Self> {
        match precision {
            Some(Precision::Int8) => Vec::new(),
            _ => Self::built_gpus().collect(),
        }
    }

    /// Resolves `auto` for another machine, given whether that machine has a GPU.
    #[doc(hidden)]
    pub fn elsewhere(self, has_gpu: bool) -> Result<Self> {
        match Self::built_gpus().next() {
            _ if self != Self::Auto => Ok(self),
            _ if !has_gpu => Ok(Self::Cpu),
            Some(gpu) => Ok(gpu),
            None => refuse!(
                "this build has no GPU backend; install it again with the cargo feature `cuda`, or \
                 set slurm.gpus = 0"
            ),
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let (name, index) = text.split_once(':').unwrap_or((&text, "0"));
        Ok(match (name, index.parse()) {
            ("auto", Ok(0)) => Self::Auto,
            ("cpu", Ok(0)) => Self::Cpu,
            ("wgpu", Ok(0)) => Self::Wgpu,
            ("tch", Ok(0)) => Self::Tch,
            ("cuda", Ok(index)) => Self::Cuda(index),
            ("tch-cuda", Ok(index)) => Self::TchCuda(index),
            _ => refuse!("use auto, cpu, cuda, cuda:N, wgpu, tch, tch-cuda or tch-cuda:N"),
        })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => write!(f, "auto"),
            Self::Cpu => write!(f, "cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
            Self::Wgpu => write!(f, "wgpu"),
            Self::Tch => write!(f, "tch"),
            Self::TchCuda(index) => write!(f, "tch-cuda:{index}"),
        }
    }
}

impl Precision {
    const ALL: [Self; 4] = [Self::F32, Self::Int8, Self::Bf16, Self::F16];
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |precision: &Self| precision.to_string().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| Error::input("use f32, int8, bf16 or f16"))
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
