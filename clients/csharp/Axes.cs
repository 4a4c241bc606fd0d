namespace Hindsight
{
    using System;

    /// <summary>An engine's axes. Hindsight's are right-handed with z up. Both put a level where its glTF file is imported.</summary>
    public enum Axes
    {
        /// <summary>Godot's, and glTF's own: (x, y, z) becomes (x, z, -y).</summary>
        YUpRightHanded,
        /// <summary>Unity's, whose importers mirror x: (x, y, z) becomes (-x, z, -y).</summary>
        YUpLeftHanded,
    }

    public partial struct Vec3
    {
        public Vec3(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public double Length => Math.Sqrt(X * X + Y * Y + Z * Z);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 v, double by) => new Vec3(v.X * by, v.Y * by, v.Z * by);

        /// <summary>This place or direction in an engine's axes.</summary>
        public Vec3 To(Axes axes) => new Vec3(axes == Axes.YUpLeftHanded ? -X : X, Z, -Y);

        /// <summary>A place or a direction that is given in an engine's axes.</summary>
        public static Vec3 From(Axes axes, double x, double y, double z) => new Vec3(axes == Axes.YUpLeftHanded ? -x : x, -z, y);

        public override string ToString() => FormattableString.Invariant($"({X:0.###}, {Y:0.###}, {Z:0.###})");
    }

    public partial struct Quat
    {
        public Quat(double x, double y, double z, double w)
        {
            X = x;
            Y = y;
            Z = z;
            W = w;
        }

        /// <summary>The turn from x towards y by an angle, as a game's yaw is.</summary>
        public static Quat FromYaw(double yaw) => new Quat(0, 0, Math.Sin(yaw / 2), Math.Cos(yaw / 2));

        /// <summary>This rotation in an engine's axes.</summary>
        public Quat To(Axes axes) => axes == Axes.YUpLeftHanded ? new Quat(X, -Z, Y, W) : new Quat(X, Z, -Y, W);

        /// <summary>A rotation that is given in an engine's axes.</summary>
        public static Quat From(Axes axes, double x, double y, double z, double w)
        {
            return axes == Axes.YUpLeftHanded ? new Quat(x, z, -y, w) : new Quat(x, -z, y, w);
        }
    }

    public partial struct Mesh
    {
        /// <summary>Three corners for each triangle in an engine's axes, clockwise from the front as Unity and Godot want them.</summary>
        public Vec3[] Corners(Axes axes)
        {
            var corners = new Vec3[Positions.Count / 3];
            for (int i = 0; i < corners.Length; i++)
            {
                int from = 3 * (i + 2 - 2 * (i % 3));
                corners[i] = new Vec3(Positions[from], Positions[from + 1], Positions[from + 2]).To(axes);
            }
            return corners;
        }
    }

#if UNITY_5_3_OR_NEWER
    public static class UnityAxes
    {
        const Axes Unity = Axes.YUpLeftHanded;

        public static UnityEngine.Vector3 ToUnity(this Vec3 v)
        {
            v = v.To(Unity);
            return new UnityEngine.Vector3((float)v.X, (float)v.Y, (float)v.Z);
        }

        public static UnityEngine.Quaternion ToUnity(this Quat q)
        {
            q = q.To(Unity);
            return new UnityEngine.Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
        }

        public static Vec3 ToHindsight(this UnityEngine.Vector3 v) => Vec3.From(Unity, v.x, v.y, v.z);
        public static Quat ToHindsight(this UnityEngine.Quaternion q) => Quat.From(Unity, q.x, q.y, q.z, q.w);
    }
#endif

#if GODOT
    public static class GodotAxes
    {
        const Axes Right = Axes.YUpRightHanded;

        public static Godot.Vector3 ToGodot(this Vec3 v)
        {
            v = v.To(Right);
            return new Godot.Vector3((float)v.X, (float)v.Y, (float)v.Z);
        }

        public static Godot.Quaternion ToGodot(this Quat q)
        {
            q = q.To(Right);
            return new Godot.Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
        }

        public static Vec3 ToHindsight(this Godot.Vector3 v) => Vec3.From(Right, v.X, v.Y, v.Z);
        public static Quat ToHindsight(this Godot.Quaternion q) => Quat.From(Right, q.X, q.Y, q.Z, q.W);
    }
#endif
}
