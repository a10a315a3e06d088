// Point clouds on a plain canvas with a depth buffer, so that they need no GPU and no library.
// Axes are the camera's (x right, y down, z forward), in units of the scene's median depth.
"use strict";

const HOME = { yaw: 0.35, pitch: 0.2 }; // radians, about the point at the median depth
const EYE = 1.5; // its distance from that point
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

class Cloud {
  constructor(canvas, slider) {
    const data = canvas.dataset;
    this.canvas = canvas;
    this.slider = slider;
    this.points = Float32Array.from(new Int16Array(bytes(data.positions).buffer), (v) => v * data.step);
    this.colours = bytes(data.colours);
    // The picture's own view fits the canvas, and neighbouring points just touch.
    this.focal = Math.min(canvas.width / data.halfWidth, canvas.height / data.halfHeight) * 0.45 * EYE;
    this.spacing = Math.sqrt((12 * data.halfWidth * data.halfHeight) / this.points.length);
    this.nearest = new Float32Array(canvas.width * canvas.height);
    this.listen();
    this.reset();
  }

  listen() {
    const canvas = this.canvas;
    let last = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!last) return;
      const perPixel = 3 / canvas.clientWidth;
      this.turn((event.clientX - last.clientX) * perPixel, (event.clientY - last.clientY) * perPixel);
      last = event;
    });
    canvas.addEventListener("lostpointercapture", () => (last = null));
    canvas.addEventListener("keydown", (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      this.turn(...KEYS[event.key].map((direction) => direction * 0.1));
    });
    canvas.addEventListener("dblclick", () => this.reset());
    this.slider.addEventListener("input", () => this.draw());
  }

  reset() {
    Object.assign(this, HOME);
    this.slider.value = 0;
    this.draw();
  }

  turn(across, down) {
    this.yaw -= across;
    this.pitch = Math.max(-1.55, Math.min(1.55, this.pitch + down));
    this.draw();
  }

  draw() {
    const { canvas, points } = this;
    const image = new ImageData(canvas.width, canvas.height);
    const focal = this.focal * 2 ** this.slider.value;
    const [cosYaw, sinYaw] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.pitch), Math.sin(this.pitch)];
    this.nearest.fill(Infinity);
    for (let i = 0; i < points.length; i += 3) {
      const x = points[i], y = points[i + 1], z = points[i + 2] - 1;
      const ahead = z * cosYaw - x * sinYaw;
      const depth = ahead * cosPitch + y * sinPitch + EYE;
      if (depth < 0.1) continue;
      const scale = focal / depth;
      const column = canvas.width / 2 + (x * cosYaw + z * sinYaw) * scale;
      const row = canvas.height / 2 + (y * cosPitch - ahead * sinPitch) * scale;
      const side = Math.min(12, Math.ceil(1.3 * this.spacing * (z + 1) * scale));
      this.dot(image, Math.round(column - side / 2), Math.round(row - side / 2), side, depth, i);
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  dot({ width, height, data }, left, top, side, depth, colour) {
    for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
      for (let column = Math.max(left, 0); column < Math.min(left + side, width); column++) {
        const pixel = row * width + column;
        if (depth >= this.nearest[pixel]) continue;
        this.nearest[pixel] = depth;
        for (let channel = 0; channel < 3; channel++) data[4 * pixel + channel] = this.colours[colour + channel];
        data[4 * pixel + 3] = 255;
      }
    }
  }
}

for (const figure of document.querySelectorAll(".cloud")) {
  new Cloud(figure.querySelector("canvas"), figure.querySelector("input"));
}
