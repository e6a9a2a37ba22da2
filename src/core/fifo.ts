/** A queue that lets go of what it has handed out. `Array.shift` copies a large array on every call. */
export class Fifo<Item> {
  private items: (Item | undefined)[] = [];
  private head = 0;

  get size(): number {
    return this.items.length - this.head;
  }

  push(item: Item): void {
    this.items.push(item);
  }

  peek(): Item | undefined {
    return this.items[this.head];
  }

  toArray(): Item[] {
    return this.items.slice(this.head) as Item[];
  }

  shift(): Item | undefined {
    if (this.size === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head++] = undefined;
    if (this.head > 64 && this.head > this.size) {
      this.items = this.items.slice(this.head);
      this.head = 0;
    }
    return item;
  }
}
