def write_folder(folder, files):
    """A product folder from names and contents, with a product.yaml unless that is given as None."""
    for name, content in ({"product.yaml": "slug: sync"} | files).items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
