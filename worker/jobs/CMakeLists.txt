sinew_library(jobs PUBLIC sinew_humanoid sinew_absl PRIVATE sinew_bvh sinew_dsl sinew_gltf sinew_unity)
