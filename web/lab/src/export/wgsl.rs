use stridelab::error::{Result, invalid};
use stridelab::gpu::shader;
use stridelab::gpu::shader::Variant;
use stridelab::job::Job;
use stridelab::plan::zip::{GpuZip, ZipMethod};
use stridelab::plan::{GpuMethod, Method, Plan, Target, Tuning};

/// The shaders that the `webgpu` backend compiles for this job, if it fits one binding.
pub fn wgsl(job: &Job, tuning: &Tuning) -> Result<String> {
    shader::check_type(job.input_type())?;
    let module = |variant: Variant, workgroups: u64, reason: &str| {
        format!("// {} of {}, in {workgroups} workgroups: {reason}.\n{}", job.name(), job.dtype, variant.source())
    };
    match Plan::new(job, Target::WebGpu, tuning).method {
        Method::Zip(ZipMethod::Gpu(GpuZip { dispatch, .. })) => {
            shader::check_type(job.result_type())?;
            Ok(module(Variant::zip(job, dispatch.kernel.value), dispatch.workgroups, &dispatch.kernel.reason))
        }
        Method::Gpu(GpuMethod { dispatch, .. }) => {
            let mut text =
                module(Variant::first(job, &dispatch, false), dispatch.first.workgroups(), &dispatch.kernel.reason);
            if dispatch.second.is_some() {
                let second = Variant::merge(job.recipe()).source();
                text += &format!("\n// ---- The second pass is a module of its own, from here on. ----\n{second}");
            }
            Ok(text)
        }
        _ => Err(invalid("an array with no elements needs no shader")),
    }
}
