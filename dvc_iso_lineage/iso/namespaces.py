"""The XML namespaces that ISO 19115 documents use."""

ISO_2005 = "http://www.isotc211.org/2005"
GMD = f"{ISO_2005}/gmd"
GMI = f"{ISO_2005}/gmi"
GMX = f"{ISO_2005}/gmx"
SRV = f"{ISO_2005}/srv"
GMI_1 = "http://standards.iso.org/iso/19115/-2/gmi/1.0"
# The namespaces of ISO 19115-3 all start with this.
PART_3 = "http://standards.iso.org/iso/19115/-3/"
GML = "http://www.opengis.net/gml/3.2"
OLD_GML = "http://www.opengis.net/gml"
XLINK = "http://www.w3.org/1999/xlink"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
