use stridelab::error::invalid;
use stridelab_protocol::Failure;

/// The page reads a worker's answer into the same type of `web/lab`.
pub fn json(answer: &impl serde::Serialize) -> Result<String, Failure> {
    Ok(serde_json::to_string(answer).map_err(|error| invalid(error.to_string()))?)
}
