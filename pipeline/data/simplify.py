"""Mesh simplification that keeps vertex numbers, so skin weights and shapes still apply."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from blender_gen.scene.description import Array
from blender_gen.scene.shapes import face_normals, unit

_SHORT_EDGES_FIRST = 0.01  # weight of an edge's squared length beside the quadric error


def simplified(
    points: Array, faces: Array, counts: Sequence[int], longest_edge: float
) -> Iterator[Array]:
    """The triangles at each of the falling `counts`, or the fewest that can be reached."""
    mesh = _Collapser(points, faces, longest_edge)
    for count in counts:
        while mesh.queue and mesh.alive.sum() > count:
            mesh.collapse_cheapest()
        yield mesh.faces[mesh.alive]


def _normals(corners: Array) -> Array:
    return unit(face_normals(corners))


class _Collapser:
    """Moves vertices onto their neighbours, least quadric error first. Open borders stay."""

    def __init__(self, points: Array, faces: Array, longest_edge: float) -> None:
        self.points, self.faces, self.longest_edge = (
            points.astype(float),
            faces.copy(),
            longest_edge,
        )
        self.alive = np.ones(len(faces), bool)
        self.normals = _normals(self.points[faces])
        planes = np.column_stack([self.normals, -(self.normals * points[faces[:, 0]]).sum(1)])
        self.quadrics = np.zeros((len(points), 4, 4))
        np.add.at(self.quadrics, faces, planes[:, None, :, None] * planes[:, None, None, :])
        self.fans: list[set[int]] = [set() for _ in points]
        for face, corners in enumerate(faces.tolist()):
            for corner in corners:
                self.fans[corner].add(face)
        self.versions = [0] * len(points)
        self.queue: list[tuple[float, int, int, int]] = []
        for vertex in np.unique(faces).tolist():
            self._offer(vertex)

    def collapse_cheapest(self) -> None:
        _, gone, kept, version = heapq.heappop(self.queue)
        shared = self.fans[gone] & self.fans[kept]
        if version != self.versions[gone] or len(shared) != 2 or not self._is_safe(gone, kept):
            return
        for face in shared:
            self.alive[face] = False
            for corner in self.faces[face]:
                self.fans[corner].remove(face)
        moved = sorted(self.fans[gone])
        self.faces[moved] = np.where(self.faces[moved] == gone, kept, self.faces[moved])
        self.fans[kept].update(moved)
        self.fans[gone].clear()
        self.quadrics[kept] += self.quadrics[gone]
        for vertex in (kept, *self._ring(kept)):
            self._offer(vertex)

    def _ring(self, vertex: int) -> set[int]:
        return set(self.faces[list(self.fans[vertex])].ravel().tolist()) - {vertex}

    def _offer(self, vertex: int) -> None:
        self.versions[vertex] += 1
        ring = sorted(self._ring(vertex))
        if len(ring) != len(self.fans[vertex]):
            return
        ends = np.column_stack([self.points[ring], np.ones(len(ring))])
        costs = (ends @ self.quadrics[vertex] * ends).sum(1)
        costs += _SHORT_EDGES_FIRST * ((ends[:, :3] - self.points[vertex]) ** 2).sum(1)
        for cost, other in zip(costs.tolist(), ring, strict=True):
            heapq.heappush(self.queue, (cost, vertex, other, self.versions[vertex]))

    def _is_safe(self, gone: int, kept: int) -> bool:
        """Whether the collapse pinches nothing, flips no triangle and makes no long edge."""
        ring = self._ring(gone)
        reach = np.linalg.norm(self.points[list(ring)] - self.points[kept], axis=1).max()
        if reach > self.longest_edge or len(ring & self._ring(kept)) != 2:
            return False
        moved = list(self.fans[gone] - self.fans[kept])
        after = _normals(self.points[np.where(self.faces[moved] == gone, kept, self.faces[moved])])
        return bool(((after * self.normals[moved]).sum(1) > 0.2).all())
