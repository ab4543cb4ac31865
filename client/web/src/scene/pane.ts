import * as three from "three";

import { roundStep } from "../widgets/numbers";
import type { Figure } from "./figure";

export const backdrop = 0x1b1f26;

/** Where the camera is, around the middle of a figure. The distance is in sizes of that. */
export type Orbit = three.Spherical;

const squares = 120;

function chequers(): three.Texture {
  const pen = new OffscreenCanvas(128, 128).getContext("2d")!;
  pen.fillStyle = "#2a303b";
  pen.fillRect(0, 0, 128, 128);
  pen.fillStyle = "#323a46";
  for (const corner of [0, 64]) pen.fillRect(corner, corner, 64, 64);
  const texture = new three.CanvasTexture(pen.canvas, undefined, three.RepeatWrapping, three.RepeatWrapping);
  texture.repeat.setScalar(squares / 2);
  return Object.assign(texture, { colorSpace: three.SRGBColorSpace, anisotropy: 4 });
}

/** One figure on a floor, with the path of its root. The camera follows it. */
export class Pane {
  private readonly scene = new three.Scene();
  private readonly camera = new three.PerspectiveCamera(30);
  private readonly sun = new three.DirectionalLight(0xffffff, 2.4);
  private readonly floor = new three.Mesh(
    new three.PlaneGeometry(squares, squares, 10, 10).rotateX(-Math.PI / 2),
    new three.MeshLambertMaterial({ map: chequers(), depthWrite: false }),
  );
  private readonly path = new three.Line(new three.BufferGeometry(), new three.LineBasicMaterial({ color: 0x5ab0ff }));
  private readonly fog = new three.Fog(backdrop);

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
    this.floor.renderOrder = -1;
    this.sun.castShadow = this.floor.receiveShadow = true;
    this.scene.fog = this.fog;
    this.scene.add(
      figure.object,
      this.floor,

      this.path,
      this.sun,
      this.sun.target,
      new three.HemisphereLight(0xffffff, 0x505868, 1.6),
    );
  }

  render(renderer: three.WebGLRenderer, orbit: Orbit, aspect: number): void {
    const { size, level, heading, body } = this.figure;
    if (size === 0) return;
    const middle = body.reduce((sum, place) => sum.add(place), new three.Vector3()).divideScalar(body.length);
    // The camera stays level through a jump, but not through a climb.
    middle.y = three.MathUtils.clamp(level, middle.y - 0.4 * size, middle.y + 0.4 * size);
    const distance = (orbit.radius * size) / Math.min(1, 1.3 * aspect);
    Object.assign(this.camera, { aspect, near: distance / 50, far: distance + 200 * size });
    // From each figure's own front, since a result need not start out facing the way its source does.
    this.camera.position.setFromSphericalCoords(distance, orbit.phi, orbit.theta + heading).add(middle);
    this.camera.lookAt(middle);
    this.camera.updateProjectionMatrix();
    Object.assign(this.fog, { near: distance + size, far: distance + 7 * size });

    const side = roundStep(size / 5);
    this.floor.scale.setScalar(side);
    this.floor.position
      .copy(middle)
      .setY(0)
      .divideScalar(2 * side)
      .round()
      .multiplyScalar(2 * side);
    this.sun.target.position.copy(middle);
    this.sun.position.setFromSphericalCoords(3.3 * size, 0.45, 0.4 + heading).add(middle);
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
    for (const { geometry, material } of [this.floor, this.path]) {
      geometry.dispose();
      material.dispose();
    }
    this.floor.material.map!.dispose();
    this.sun.dispose();
    this.figure.dispose();
  }
}
