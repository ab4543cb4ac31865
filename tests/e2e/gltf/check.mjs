// Prints what Khronos's validator and three.js make of a GLB file: its errors, and at a time in its first clip each
// node's world position and the box around its vertices.
//
// Usage: node check.mjs FILE SECONDS
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { AnimationMixer, Box3, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { issues } = await validator.validateBytes(bytes);
const errors = issues.messages.filter((message) => message.severity === 0);

// Node has no images to decode textures into.
const loader = new GLTFLoader().register(() => ({ name: "no textures", loadTexture: async () => null }));
const { scene, animations } = await loader.parseAsync(bytes.buffer, "");
const mixer = new AnimationMixer(scene);
mixer.clipAction(animations[0]).play();
mixer.setTime(Number(process.argv[3]));
scene.updateMatrixWorld(true);

const positions = {};
scene.traverse((node) => (positions[node.userData.name] = node.getWorldPosition(new Vector3()).toArray()));
const { min, max } = new Box3().setFromObject(scene, true);
console.log(JSON.stringify({ errors, positions, box: [min.toArray(), max.toArray()] }));
