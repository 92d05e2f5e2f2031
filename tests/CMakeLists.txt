# One folder, and one program, for each part of the product.
