#include "client/capi/aac.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "worker/dsl/evaluate.hpp"
#include "worker/formats/crab/writer.hpp"

struct AacContext {
  std::optional<sinew::controller::Graph> graph;
  std::string diagnostics;
  const char* error = nullptr;
};

namespace {

constexpr const char* k_out_of_memory = "there is not enough memory";

void evaluate(AacContext& context, const char* script) {
  const std::string name = "script.rhai";
  sinew::MemorySources sources({{name, script}});
  sinew::dsl::Evaluation evaluation = sinew::dsl::evaluate_controller(sources, name);
  context.graph = std::move(evaluation.graph);
  if (context.graph) return;
  sinew::add_excerpts(evaluation.diagnostics, sources);
  context.diagnostics.clear();
  for (const sinew::Diagnostic& diagnostic : evaluation.diagnostics) context.diagnostics += render(diagnostic);
  context.error = context.diagnostics.c_str();
}

}  // namespace

AacContext* aac_create() { return new (std::nothrow) AacContext; }

int32_t aac_eval_rhai(AacContext* context, const char* script) {
  if (context == nullptr) return 1;
  context->graph.reset();
  context->error = script == nullptr ? "the script is a null pointer" : nullptr;
  try {
    if (script != nullptr) evaluate(*context, script);
  } catch (...) {
    context->error = k_out_of_memory;  // Faults in the script are diagnostics, so nothing else is thrown.
  }
  return context->error == nullptr ? 0 : 1;
}

char* aac_to_json(AacContext* context) {
  if (context == nullptr) return nullptr;
  if (!context->graph) {
    if (context->error == nullptr) context->error = "no script has been evaluated";
    return nullptr;
  }
  char* json = nullptr;
  try {
    json = strdup(sinew::crab::to_json(*context->graph).c_str());
  } catch (...) {
    json = nullptr;
  }
  context->error = json == nullptr ? k_out_of_memory : nullptr;
  return json;
}

const char* aac_last_error(AacContext* context) { return context != nullptr ? context->error : nullptr; }

void aac_free_string(char* text) { std::free(text); }

void aac_destroy(AacContext* context) { delete context; }
