"""Read, check, correct, store and write users' attack and critical tables.

    file ─► readers ─► draft ─► corrections ─► checks ─► checked table ─► store, writers

- `readers` turn a file of any format into a `draft` of each table, with every cell still as it was typed.
- `corrections` lay over a draft what its owner has typed again on the upload screen.
- `checks` turn a draft into a table and its `findings`.
- `writers` turn a table back into a file, and `store` keeps those files in a folder.
- `loading` runs the readers and the checks on files, and `review` on uploads. `saved` finds stored tables by name.
- `notation` and `weapon` say how labels, effects and a weapon's own rows are written, for all of these.
"""
