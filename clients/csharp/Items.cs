namespace Hindsight
{
    using System;
    using System.Collections;
    using System.Collections.Generic;

    /// <summary>
    /// A list that makes no garbage. One from a frame or a trace lasts until the next, and throws after that. To give
    /// one to the library, use an array.
    /// </summary>
    public struct Items<T> : IReadOnlyList<T>
    {
        readonly T[] array;
        readonly Reply reply;
        readonly Func<Reply, int, T> read;
        readonly int generation, start, size;

        internal Items(Reply reply, int start, int count, int size, Func<Reply, int, T> read) : this()
        {
            this.reply = reply;
            this.read = read;
            this.start = start;
            this.size = size;
            generation = reply.Generation;
            Count = count;
        }

        /// <summary>The first so many items of an array, which is not copied.</summary>
        public Items(T[] array, int count) : this()
        {
            if (count < 0 || count > (array?.Length ?? 0)) throw new ArgumentOutOfRangeException(nameof(count));
            this.array = array;
            Count = count;
        }

        public int Count { get; }

        public T this[int index]
        {
            get
            {
                if (index < 0 || index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
                if (array != null) return array[index];
                reply.Expect(generation);
                return read(reply, start + index * size);
            }
        }

        public static implicit operator Items<T>(T[] array) => new Items<T>(array, array?.Length ?? 0);

        /// <summary>Copies the items, but not the lists in them.</summary>
        public T[] ToArray()
        {
            var copy = new T[Count];
            for (int i = 0; i < Count; i++) copy[i] = this[i];
            return copy;
        }

        public Enumerator GetEnumerator() => new Enumerator(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<T>
        {
            Items<T> items;
            int index;

            internal Enumerator(Items<T> items)
            {
                this.items = items;
                index = -1;
            }

            public T Current => items[index];
            object IEnumerator.Current => Current;
            public bool MoveNext() => ++index < items.Count;
            public void Reset() => index = -1;
            public void Dispose() { }
        }
    }
}
