sinew_library(jobs PUBLIC sinew_absl sinew_procedural sinew_scenario sinew_unity
                   PRIVATE sinew_assimp sinew_bvh sinew_dsl sinew_fbx sinew_gltf sinew_lint sinew_ms3d sinew_packed sinew_tallow
                           nlohmann_json::nlohmann_json)
