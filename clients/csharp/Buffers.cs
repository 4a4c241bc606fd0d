namespace Hindsight
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;
    using System.Text;

    /// <summary>
    /// A copy of a flat buffer from the library, so that nothing points into its memory. What varies in length is
    /// an offset and a count.
    /// </summary>
    sealed class Reply
    {
        readonly Texts texts;
        byte[] buffer = Array.Empty<byte>();

        internal Reply(Texts texts)
        {
            this.texts = texts;
        }

        /// <summary>Counts the buffers that this has held.</summary>
        internal int Generation { get; private set; }

        internal void Copy(IntPtr data, int size)
        {
            Generation++;
            if (size > buffer.Length) buffer = new byte[buffer.Length == 0 ? size : 2 * size];
            Marshal.Copy(data, buffer, 0, size);
        }

        internal void Expect(int generation)
        {
            if (generation != Generation)
            {
                throw new InvalidOperationException("This is from an earlier frame or call, whose memory has been used again. Copy what you keep.");
            }
        }

        internal bool Bool(int at) => buffer[at] != 0;
        internal int Int32(int at) => BitConverter.ToInt32(buffer, at);
        internal long Int64(int at) => BitConverter.ToInt64(buffer, at);
        internal ulong UInt64(int at) => BitConverter.ToUInt64(buffer, at);
        internal float Single(int at) => BitConverter.ToSingle(buffer, at);
        internal double Double(int at) => BitConverter.ToDouble(buffer, at);
        internal string Text(int at) => texts.Get(buffer, Int32(at), Int32(at + 4));
        internal Items<byte> Bytes(int at) => List(at, 1, (from, item) => from.buffer[item]);
        internal Items<T> List<T>(int at, int size, Func<Reply, int, T> read) => new Items<T>(this, Int32(at), Int32(at + 4), size, read);
    }

    /// <summary>Gives the same string for the same bytes, so that names are not garbage in every frame.</summary>
    sealed class Texts
    {
        const int MostKept = 4096;

        readonly Dictionary<long, KeyValuePair<byte[], string>> known = new Dictionary<long, KeyValuePair<byte[], string>>();

        internal string Get(byte[] buffer, int start, int length)
        {
            if (length == 0) return "";
            long hash = length;
            for (int i = 0; i < length; i++) hash = unchecked((hash ^ buffer[start + i]) * 1099511628211);
            lock (known)
            {
                KeyValuePair<byte[], string> text;
                if (known.TryGetValue(hash, out text) && Same(text.Key, buffer, start, length)) return text.Value;
                if (known.Count == MostKept) known.Clear();
                var bytes = new byte[length];
                Array.Copy(buffer, start, bytes, 0, length);
                known[hash] = text = new KeyValuePair<byte[], string>(bytes, Encoding.UTF8.GetString(bytes));
                return text.Value;
            }
        }

        static bool Same(byte[] bytes, byte[] buffer, int start, int length)
        {
            if (bytes.Length != length) return false;
            for (int i = 0; i < length; i++)
            {
                if (bytes[i] != buffer[start + i]) return false;
            }
            return true;
        }
    }

    /// <summary>A flat buffer for the library. It keeps its memory.</summary>
    sealed class Request
    {
        internal Request() : this(Array.Empty<byte>()) { }

        internal Request(byte[] whole)
        {
            Buffer = whole;
            Length = whole.Length;
        }

        internal byte[] Buffer { get; private set; }
        internal int Length { get; private set; }

        /// <summary>Starts afresh with a value of some size, and returns its offset.</summary>
        internal int Begin(int size)
        {
            Length = 0;
            return Reserve(size);
        }

        internal void Bool(int at, bool value) => Buffer[at] = (byte)(value ? 1 : 0);
        internal void Int32(int at, int value) => Put(at, value, 4);
        internal void Int64(int at, long value) => Put(at, value, 8);
        internal void UInt64(int at, ulong value) => Put(at, unchecked((long)value), 8);
        internal void Double(int at, double value) => Put(at, BitConverter.DoubleToInt64Bits(value), 8);
        internal void Bytes(int at, Items<byte> value) => List(at, 1, value, (to, place, item) => to.Buffer[place] = item);

        internal void Text(int at, string value)
        {
            value = value ?? "";
            int start = Span(at, Encoding.UTF8.GetByteCount(value), 1);
            Encoding.UTF8.GetBytes(value, 0, value.Length, Buffer, start);
        }

        internal void List<T>(int at, int size, Items<T> items, Action<Request, int, T> write)
        {
            int start = Span(at, items.Count, size);
            for (int i = 0; i < items.Count; i++) write(this, start + i * size, items[i]);
        }

        void Put(int at, long value, int size)
        {
            for (int i = 0; i < size; i++) Buffer[at + i] = unchecked((byte)(value >> 8 * i));
        }

        int Span(int at, int count, int size)
        {
            int start = Reserve(checked(count * size));
            Int32(at, start);
            Int32(at + 4, count);
            return start;
        }

        int Reserve(int size)
        {
            int start = (Length + 7) & ~7;
            Length = checked(start + size);
            if (Length > Buffer.Length)
            {
                var grown = new byte[Math.Max(Length, 2 * Buffer.Length)];
                Buffer.CopyTo(grown, 0);
                Buffer = grown;
            }
            return start;
        }
    }
}
