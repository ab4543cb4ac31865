import * as three from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Figure as Looks } from "../sinew/inspector/preview_pb";
import type { Frame, Outline } from "../sinew/v1/playback_pb";

const boneShape = new three.LatheGeometry(
  [
    [0, 0],
    [1, 0.2],
    [0, 1],
  ].map(([x, y]) => new three.Vector2(x, y)),
  4,
);
const jointShape = new three.IcosahedronGeometry(1, 1);
const up = new three.Vector3(0, 1, 0);
const plainColour = new three.Color(0xb9c6d6);

/** A skeleton, and its skin if it has one. It only shows the poses that it is given. */
export class Figure {
  /** In the floor's space. */
  readonly object = new three.Group();
  /** In the model's own. */
  readonly upright = new three.Group();
  readonly places: three.Vector3[];
  private readonly root = new three.Group();
  private readonly meshes: three.Mesh[] = [];
  private readonly material = new three.MeshStandardMaterial({ flatShading: true, roughness: 0.7, transparent: true });
  private readonly bones: three.InstancedMesh;
  private readonly dots: three.InstancedMesh;
  private readonly legs: number[];
  /** Of the first pose: its longest side, the height of its middle, and its turn about the vertical. */
  size = 0;
  level = 0;
  heading = 0;

  static async load(outline: Outline, looks: Looks | undefined): Promise<Figure> {
    if (!looks?.skin.length) return new Figure(outline, looks, []);
    const { parser } = await new GLTFLoader().parseAsync(looks.skin.slice().buffer, "");
    return new Figure(outline, looks, await parser.getDependencies("node"));
  }

  private constructor(
    private readonly outline: Outline,
    looks: Looks | undefined,
    private readonly joints: three.Object3D[],
  ) {
    outline.joints.forEach(({ parent }, i) => (joints[parent] ?? this.root).add((joints[i] ??= new three.Object3D())));
    // Some formats get a joint for each mesh only when they are read with their meshes.
    for (const node of joints.slice(outline.joints.length)) this.root.add(node);
    this.root.traverse((node) => {
      if (!(node instanceof three.Mesh)) return;
      this.meshes.push(Object.assign(node, { frustumCulled: false, castShadow: true }));
    });
    this.legs = looks?.legs ?? [];
    if (looks) this.upright.quaternion.fromArray(looks.upright);
    this.places = outline.joints.map(() => new three.Vector3());
    const instances = (shape: three.BufferGeometry) =>
      Object.assign(new three.InstancedMesh(shape, this.material, this.places.length), {
        frustumCulled: false,
        castShadow: true,
      });
    [this.bones, this.dots] = [instances(boneShape), instances(jointShape)];
    this.object.add(this.upright.add(this.root), this.bones, this.dots);
    this.mark(new Map());
  }

  get hasSkin(): boolean {
    return this.meshes.length > 0;
  }

  showParts(skin: boolean, bones: boolean): void {
    for (const mesh of this.meshes) mesh.layers.set(skin ? 0 : 1);
    this.bones.visible = this.dots.visible = bones || !this.hasSkin;
    this.material.depthTest = !(skin && this.hasSkin);
    this.material.opacity = this.material.depthTest ? 1 : 0.75;
  }

  /** Colours for some joints, and for the bones that start at them. */
  mark(colours: Map<number, number>): void {
    const colourOf = (joint: number) => (colours.has(joint) ? new three.Color(colours.get(joint)) : plainColour);
    this.outline.joints.forEach(({ parent }, i) => {
      this.bones.setColorAt(i, colourOf(parent));
      this.dots.setColorAt(i, colourOf(i));
    });
    for (const { instanceColor } of [this.bones, this.dots]) if (instanceColor) instanceColor.needsUpdate = true;
  }

  pose({ joints, root, properties }: Frame): void {
    if (joints.length !== 10 * this.places.length) return; // It is for the figure that is being loaded.
    this.places.forEach((_, i) => {
      const joint = this.joints[i]!;
      joint.position.fromArray(joints, 10 * i);
      joint.quaternion.fromArray(joints, 10 * i + 3);
      joint.scale.fromArray(joints, 10 * i + 7);
    });
    if (root.length > 0) {
      this.root.position.fromArray(root);
      this.root.quaternion.fromArray(root, 3);
    }
    this.outline.properties.forEach(({ joint, name }, i) =>
      this.setProperty(this.joints[joint ?? -1], name, properties[i]!),
    );
    this.object.updateMatrixWorld(true);
    this.places.forEach((place, i) => place.setFromMatrixPosition(this.joints[i]!.matrixWorld));
    if (this.size === 0) this.measure();
    this.placeBones();
  }

  dispose(): void {
    for (const mesh of this.meshes) {
      mesh.geometry.dispose();
      for (const material of [mesh.material].flat()) {
        for (const value of Object.values(material)) if (value instanceof three.Texture) value.dispose();
        material.dispose();
      }
    }
    for (const part of [this.bones, this.dots, this.material]) part.dispose();
  }

  private setProperty(joint: three.Object3D | undefined, name: string, value: number): void {
    if (joint && name === "m_IsActive") joint.visible = value > 0.5;
    if (!joint || !name.startsWith("blendShape.")) return;
    // A mesh with several materials is a group of parts.
    for (const part of joint instanceof three.Mesh ? [joint] : joint.children) {
      const index = (part as three.Mesh).morphTargetDictionary?.[name.slice("blendShape.".length)];
      if (index !== undefined) (part as three.Mesh).morphTargetInfluences![index] = value / 100;
    }
  }

  /** The joints that belong to the body: a root, or a camera, can be on the far side of a stage. */
  get body(): three.Vector3[] {
    const { joints } = this.outline;
    const deep = this.places.filter((_, i) => (joints[joints[i]!.parent]?.parent ?? -1) >= 0);
    return deep.length > 2 ? deep : this.places;
  }

  private measure(): void {
    const longestSide = (box: three.Box3) => Math.max(...box.getSize(new three.Vector3()));
    const box = new three.Box3().setFromPoints(this.body);
    const largest = 4 * longestSide(box) || Infinity; // Beyond it, a mesh is scenery.
    for (const mesh of this.meshes) {
      const both = box.clone().expandByObject(mesh, true);
      if (longestSide(both) < largest) box.copy(both);
    }
    const [left, right] = this.legs.map((joint) => this.places[joint]);
    this.size = longestSide(box) || 1;
    this.level = box.getCenter(new three.Vector3()).y;
    this.heading = left && right ? Math.atan2(right.z - left.z, left.x - right.x) : 0;
  }

  private placeBones(): void {
    const [matrix, along, turn, scale] = [
      new three.Matrix4(),
      new three.Vector3(),
      new three.Quaternion(),
      new three.Vector3(),
    ];
    this.outline.joints.forEach(({ parent }, i) => {
      const [end, start = end] = [this.places[i]!, this.places[parent]];
      const reach = along.subVectors(end, start).length();
      const length = reach > 0.42 * this.size && this.places.length > 8 ? 0 : reach; // From a root to the hips.
      const width = Math.min(0.12 * length, 0.018 * this.size);
      turn.setFromUnitVectors(up, along.normalize());
      this.bones.setMatrixAt(i, matrix.compose(start, turn, scale.set(width, length, width)));
      this.dots.setMatrixAt(i, matrix.compose(end, turn, scale.setScalar(Math.max(0.55 * width, 0.003 * this.size))));
    });
    this.bones.instanceMatrix.needsUpdate = this.dots.instanceMatrix.needsUpdate = true;
  }
}
