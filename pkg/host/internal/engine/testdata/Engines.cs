// Stand-ins for what docs/engines.md uses of each engine, and for the engines' types whose names Hindsight has too.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) : this() { }
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public static Quaternion identity;
        public Quaternion(float x, float y, float z, float w) : this() { }
    }

    public class Mesh { }
    public class Material { }
    public class Transform { public Vector3 forward; }
    public class MonoBehaviour { public Transform transform; }

    public static class Graphics
    {
        public static void DrawMesh(Mesh mesh, Vector3 position, Quaternion rotation, Material material, int layer) { }
    }

    public static class Input
    {
        public static float GetAxisRaw(string name) => 0;
        public static bool GetButton(string name) => false;
    }
}

namespace Godot
{
    public struct Vector2 { public float X, Y; }
    public struct Basis { public static Basis Identity; }
    public struct Transform3D { public Transform3D(Basis basis, Vector3 origin) { } }
    public class ExportAttribute : System.Attribute { }

    public struct Vector3
    {
        public float X, Y, Z;
        public static Vector3 Forward;
        public Vector3(float x, float y, float z) : this() { }
    }

    public struct Quaternion
    {
        public float X, Y, Z, W;
        public Quaternion(float x, float y, float z, float w) : this() { }
    }

    public class MultiMesh
    {
        public int InstanceCount;
        public void SetInstanceTransform(int instance, Transform3D transform) { }
    }

    public class MultiMeshInstance3D
    {
        public MultiMesh Multimesh;
        public virtual void _EnterTree() { }
        public virtual void _ExitTree() { }
        public virtual void _Process(double delta) { }
    }

    public static class Input
    {
        public static Vector2 GetVector(string left, string right, string up, string down) => default(Vector2);
        public static bool IsActionPressed(string action) => false;
    }
}
