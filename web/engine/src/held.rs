//! A buffer's data, on the CPU, on the GPU or on both. It never changes while a run holds it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use stridelab::error::Result;
use stridelab::job::{Job, Task};
use stridelab::measure::Reference;
use stridelab::{DType, Gpu, GpuBuffer, Storage};

use crate::host::recycle_buffer;

/// What `naive` makes of a job, with every optimisation on.
pub enum Expected {
    Reduced(Reference),
    Stored(Storage),
}

pub struct Answer {
    pub job: Job,
    /// `None` if it ran over its budget.
    pub expected: Option<Expected>,
}

#[derive(Clone)]
enum Origin {
    Cpu(Arc<Storage>),
    /// A result that has not been read back.
    Gpu(Rc<Gpu>, Rc<GpuBuffer>),
    /// Such a result, with some elements written over it from an offset on.
    Patched(Rc<Held>, u64, Rc<Storage>),
}

pub struct Held {
    pub dtype: DType,
    pub length: u64,
    origin: RefCell<Option<Origin>>,
    on_gpu: RefCell<Option<Rc<GpuBuffer>>>,
    pub answer: RefCell<Option<Answer>>,
}

impl Held {
    fn new(dtype: DType, length: u64, origin: Origin) -> Self {
        Self { dtype, length, origin: Some(origin).into(), on_gpu: RefCell::default(), answer: RefCell::default() }
    }

    pub fn on_cpu(storage: Arc<Storage>) -> Self {
        Self::new(storage.dtype(), storage.length(), Origin::Cpu(storage))
    }

    pub fn on_gpu(gpu: Rc<Gpu>, buffer: GpuBuffer) -> Self {
        let buffer = Rc::new(buffer);
        let held = Self::new(buffer.dtype(), buffer.length(), Origin::Gpu(gpu, buffer.clone()));
        held.on_gpu.replace(Some(buffer));
        held
    }

    pub fn patched(base: Rc<Self>, offset: u64, patch: Storage) -> Self {
        Self::new(base.dtype, base.length, Origin::Patched(base, offset, patch.into()))
    }

    /// The data, if it is on the CPU already.
    pub fn at_hand(&self) -> Option<Arc<Storage>> {
        if let Some(Origin::Cpu(storage)) = &*self.origin.borrow() { Some(storage.clone()) } else { None }
    }

    /// The data, which is read back from the GPU if need be.
    pub fn storage(&self) -> Task<'_, Arc<Storage>> {
        Box::pin(async {
            let origin = self.origin.borrow().clone().expect("only dropping takes the origin");
            let storage = match origin {
                Origin::Cpu(storage) => return Ok(storage),
                Origin::Gpu(gpu, buffer) => Arc::new(gpu.read(&buffer).await?),
                Origin::Patched(base, offset, patch) => {
                    let mut storage = base.storage().await?.duplicate()?;
                    storage.write(offset, &*patch)?;
                    storage.into()
                }
            };
            // Another call may have got there first, and its caller may know where that copy lies.
            let storage = self.at_hand().unwrap_or(storage);
            self.origin.replace(Some(Origin::Cpu(storage.clone())));
            Ok(storage)
        })
    }

    /// The data on this GPU, and whether it had to be uploaded.
    pub async fn gpu_buffer(&self, gpu: &Gpu) -> Result<(Rc<GpuBuffer>, bool)> {
        if let Some(buffer) = self.on_gpu.borrow().clone().filter(|buffer| gpu.holds(buffer)) {
            return Ok((buffer, false));
        }
        self.on_gpu.take();
        let buffer = Rc::new(gpu.upload(&*self.storage().await?).await?);
        self.on_gpu.replace(Some(buffer.clone()));
        Ok((buffer, true))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(Origin::Cpu(storage)) = self.origin.take() {
            Arc::into_inner(storage).into_iter().for_each(recycle_buffer);
        }
    }
}
