import * as three from "three";

import { roundStep } from "../widgets/numbers";
import type { Figure } from "./figure";

export const backdrop = 0x1b1f26;

/** Where the camera is, around the middle of a figure. The distance is in sizes of that. */
export type Orbit = three.Spherical;

/** One figure on a floor, with the path of its root. The camera follows it. */
export class Pane {
  private readonly scene = new three.Scene();
  private readonly camera = new three.PerspectiveCamera(30);
  private readonly sun = new three.DirectionalLight(0xffffff, 2.4);
  private readonly grid = new three.GridHelper(80, 80, 0x46505f, 0x46505f);
  private readonly floor = new three.Mesh(
    new three.PlaneGeometry(80, 80).rotateX(-Math.PI / 2),
    new three.MeshLambertMaterial({ color: 0x262c36, depthWrite: false }),
  );
  private readonly path = new three.Line(new three.BufferGeometry(), new three.LineBasicMaterial({ color: 0x5ab0ff }));
  private readonly fog = new three.Fog(backdrop);
  private height: number | undefined;

  constructor(
    readonly label: string,
    readonly figure: Figure,
    path: number[] = [],
  ) {
    const onFloor = Array.from({ length: path.length / 3 }, (_, i) =>
      new three.Vector3()
        .fromArray(path, 3 * i)
        .applyQuaternion(figure.upright.quaternion)
        .setY(0),
    );
    this.path.geometry.setFromPoints(onFloor);
    this.grid.material.depthWrite = false;
    [this.floor.renderOrder, this.grid.renderOrder] = [-2, -1];
    this.sun.castShadow = this.floor.receiveShadow = true;
    this.scene.fog = this.fog;
    this.scene.add(
      figure.object,
      this.floor,
      this.grid,
      this.path,
      this.sun,
      this.sun.target,
      new three.HemisphereLight(0xffffff, 0x505868, 1.6),
    );
  }

  /** The side of a square of the floor, in the model's unit. */
  get cell(): number {
    return roundStep(this.figure.size / 5);
  }

  render(renderer: three.WebGLRenderer, orbit: Orbit, aspect: number): void {
    const { size, body } = this.figure;
    if (size === 0) return;
    const middle = body.reduce((sum, place) => sum.add(place), new three.Vector3()).divideScalar(body.length);
    // The camera stays level through a jump, but not through a climb.
    const level = (this.height ??= new three.Box3().setFromPoints(body).getCenter(new three.Vector3()).y);
    middle.y = three.MathUtils.clamp(level, middle.y - 0.4 * size, middle.y + 0.4 * size);
    const distance = (orbit.radius * size) / Math.min(1, 1.3 * aspect);
    Object.assign(this.camera, { aspect, near: distance / 50, far: distance + 200 * size });
    this.camera.position.setFromSpherical(orbit).setLength(distance).add(middle);
    this.camera.lookAt(middle);
    this.camera.updateProjectionMatrix();
    Object.assign(this.fog, { near: distance + size, far: distance + 7 * size });

    for (const part of [this.grid, this.floor]) {
      part.scale.setScalar(this.cell);
      part.position.copy(middle).setY(0).divideScalar(this.cell).round().multiplyScalar(this.cell);
    }
    this.sun.target.position.copy(middle);
    this.sun.position.set(0.6, 3, 1.2).multiplyScalar(size).add(middle);
    Object.assign(this.sun.shadow.camera, {
      left: -size,
      right: size,
      top: size,
      bottom: -size,
      near: size,
      far: 8 * size,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
    renderer.render(this.scene, this.camera);
  }

  dispose(): void {
    for (const { geometry, material } of [this.floor, this.grid, this.path]) {
      geometry.dispose();
      material.dispose();
    }
    this.sun.dispose();
    this.figure.dispose();
  }
}
